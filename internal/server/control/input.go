package control

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/xquare/conformance/internal/profile/apispec"
	"github.com/xquare/conformance/internal/yamlfile"
	doc "github.com/xquare/conformance/mock/control"
)

// decode reads the body into a struct, and refuses what the struct has no place for. No body is {}.
func (r *request) decode(into any, required ...string) error {
	body := r.body
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	parsed, err := apispec.ParseJSON(body)
	if err != nil {
		return invalid("The body %v.", err)
	}
	fields, ok := parsed.(map[string]any)
	if !ok {
		return invalid("The body must be a JSON object.")
	}
	var known []string
	for field := range reflect.TypeOf(into).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known = append(known, name)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := oneOf("field", name, known...); err != nil {
			return err
		}
	}
	for _, name := range required {
		if fields[name] == nil {
			return invalid("The field %q is required.", name)
		}
	}
	err = json.Unmarshal(body, into)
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
	name = strings.ToValidUTF8(name[:min(len(name), 80)], "")
	return invalid("There is no %s %q: %s", what, name, yamlfile.Suggest(name, known))
}

// choice reads a query parameter that is empty or one of the known values.
func (r *request) choice(name string, known ...string) (string, error) {
	if value := r.http.URL.Query().Get(name); value != "" {
		return value, oneOf(name, value, known...)
	}
	return "", nil
}
