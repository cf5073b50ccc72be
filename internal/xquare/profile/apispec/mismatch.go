package apispec

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Mismatch is one way in which a value differs from its schema.
type Mismatch struct {
	Field  string // such as "data.amount"; empty for the whole value
	Reason string
	OfType bool // the value is of another JSON type
}

func (m Mismatch) String() string {
	if m.Field == "" {
		return m.Reason
	}
	return m.Field + ": " + m.Reason
}

// mismatches lists the innermost causes of a validation error, in a stable order.
func mismatches(err error) []Mismatch {
	if err == nil {
		return nil
	}
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []Mismatch{{Reason: err.Error()}}
	}
	const most = 100 // a large body can be wrong in each of its items
	printer := message.NewPrinter(language.English)
	var found []Mismatch
	var collect func(*jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 && len(found) < most {
			_, ofType := e.ErrorKind.(*kind.Type)
			found = append(found, Mismatch{clip(strings.Join(e.InstanceLocation, ".")), clip(e.ErrorKind.LocalizedString(printer)), ofType})
		}
		for _, cause := range e.Causes {
			collect(cause)
		}
	}
	collect(root)
	slices.SortFunc(found, func(a, b Mismatch) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(found)
}

// clip cuts the middle out of a text that quotes a long value.
func clip(text string) string {
	const keep = 100
	if len(text) <= 2*keep {
		return text
	}
	return strings.ToValidUTF8(text[:keep]+"…"+text[len(text)-keep:], "")
}

// CheckAnswer compares a JSON value with what the route declares for the status. It reports
// false if the route declares no schema for it.
func (r *Route) CheckAnswer(status int, value any) ([]Mismatch, bool) {
	if r.operation.Responses == nil {
		return nil, false
	}
	response := r.operation.Responses.Status(status)
	if response == nil {
		response = r.operation.Responses.Default()
	}
	if response == nil || response.Value == nil {
		return nil, false
	}
	return r.doc.checkContent(response.Value.Content, value)
}

// CheckEvent compares an event with the webhook of that name, or else with those whose example has
// the name, or else with all, and returns the best fit. It reports false if the document describes no webhook's body.
func (d *Document) CheckEvent(name string, value any) (best []Mismatch, described bool) {
	names := sortedKeys(d.api.Webhooks)
	if slices.Contains(names, name) {
		names = []string{name}
	} else if showing := d.webhooksShowing(name); showing != nil {
		names = showing
	}
	for _, name := range names {
		item := d.api.Webhooks[name]
		if item == nil || item.Post == nil || item.Post.RequestBody == nil || item.Post.RequestBody.Value == nil {
			continue
		}
		found, ok := d.checkContent(item.Post.RequestBody.Value.Content, value)
		if ok && (!described || len(found) < len(best)) {
			best, described = found, true
		}
	}
	return best, described
}

func (d *Document) webhooksShowing(text string) (names []string) {
	quoted, _ := json.Marshal(text)
	samples := d.EventSamples()
	for _, name := range sortedKeys(samples) {
		if body, _ := json.Marshal(samples[name]); bytes.Contains(body, quoted) {
			names = append(names, name)
		}
	}
	return names
}

func (d *Document) checkContent(content openapi3.Content, value any) ([]Mismatch, bool) {
	name, media := preferJSON(content)
	if !isJSON(name) || media == nil || media.Schema == nil {
		return nil, false
	}
	schema, err := d.answer.compile(media.Schema)
	if err == nil {
		err = schema.Validate(value)
	}
	return mismatches(err), true
}
