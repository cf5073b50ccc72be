package control

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/xquare/conformance/internal/xquare/profile/apispec"
	"github.com/xquare/conformance/internal/yamlfile"
	doc "github.com/xquare/conformance/mock/control"
)

// input is a field of a body, or a query parameter.
type input struct {
	name     string
	required bool
	least    float64 // of a number, if above 0
	choices  []string
}

func (r *request) checkQuery(known []input) (err error) {
	if r.query, err = url.ParseQuery(r.http.URL.RawQuery); err != nil {
		return invalid("The query is not valid: %.200v.", err)
	}
	given := map[string]any{}
	for name, values := range r.query {
		if given[name] = values[0]; len(values) > 1 {
			return invalid("The query parameter %.80q is given %d times, and takes one value.", name, len(values))
		}
	}
	return check("query parameter", given, known)
}

// checkBody takes no body for {}.
func (r *request) checkBody(known []input) error {
	if len(bytes.TrimSpace(r.body)) == 0 {
		r.body = []byte("{}")
	}
	parsed, err := apispec.ParseJSON(r.body)
	if err != nil {
		return invalid("The body %v.", err)
	}
	fields, ok := parsed.(map[string]any)
	if !ok {
		return invalid("The body must be a JSON object.")
	}
	return check("field", fields, known)
}

// check refuses what the route has no place for, so that nothing is ignored in silence.
func check(what string, given map[string]any, known []input) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := oneOf(what, name, each(known, func(in input) string { return in.name })...); err != nil {
			return err
		}
	}
	for _, in := range known {
		switch value := given[in.name].(type) {
		case nil:
			if in.required && in.choices != nil {
				return invalid("The field %q is required: %s.", in.name, choose("", in.choices))
			} else if in.required {
				return invalid("The field %q is required.", in.name)
			}
		case json.Number:
			if n, _ := value.Float64(); in.least > 0 && n < in.least {
				return invalid("The field %q must be at least %v.", in.name, in.least)
			}
		case string:
			if in.choices != nil && (value != "" || in.required) && !slices.Contains(in.choices, value) {
				return invalid("The %s %q cannot be %.80q: %s.", what, in.name, value, choose(value, in.choices))
			}
		}
	}
	return nil
}

func (r *request) decode(into any) error {
	err := json.Unmarshal(r.body, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("The field %q must be %s, and is a JSON %.60s.", mismatch.Field, kindOf(mismatch.Type), mismatch.Value)
	} else if err != nil {
		return invalid("The body is not valid: %v.", err)
	}
	return nil
}

func kindOf(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[doc.Duration]():
		return `a duration in quotes, such as "90s" or "25h"`
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "a list"
	case t.Kind() == reflect.String:
		return "text"
	case t.Kind() == reflect.Float64:
		return "a number"
	}
	return "a whole number that fits in 63 bits"
}

func oneOf(what, name string, known ...string) error {
	if slices.Contains(known, name) {
		return nil
	}
	return invalid("There is no %s %.80q: %s.", what, name, choose(name, known))
}

// fewChoices are all listed, since the nearest of them may not be the one that was meant.
const fewChoices = 12

func choose(name string, known []string) string {
	switch {
	case len(known) == 0:
		return "this route takes none"
	case len(known) <= fewChoices:
		return "choose from " + strings.Join(known, ", ")
	}
	return strings.TrimSpace(yamlfile.DidYouMean(name, known) + " GET /_mock/info lists them all") // only operations are many
}
