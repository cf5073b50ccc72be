package apispec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Field is a place in a request or an answer.
type Field struct {
	Path   []string // from the top of Parts, or of the answer
	Type   string
	Sample any
}

// Lookup finds the place in a request that a path of Parts names. It returns an error if the
// document rules the place out, and a Field with no Type if it leaves it open.
func (r *Route) Lookup(path []any) (Field, error) {
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = fmt.Sprint(step)
	}
	switch {
	case len(steps) > 0 && steps[0] == "body":
		return r.lookupBody(path, steps)
	case len(steps) != 2 || !slices.Contains([]string{"path", "query", "header"}, steps[0]):
		return Field{}, fmt.Errorf("an input is in .path, .query, .header or .body, and .%s is not", strings.Join(steps, "."))
	}
	var names []string
	for _, f := range r.RequestFields() {
		if slices.Equal(f.Path, steps) {
			return f, nil
		}
		if f.Path[0] == steps[0] {
			names = append(names, f.Path[1])
		}
	}
	return Field{}, fmt.Errorf("%s has no %s parameter %q (it has: %s)", r.ID, steps[0], steps[1], listOrNone(names))
}

func (r *Route) lookupBody(path []any, steps []string) (Field, error) {
	if r.body == nil {
		return Field{}, fmt.Errorf("%s takes no body", r.ID)
	}
	ref := r.bodySchema()
	for i := 1; i < len(path) && ref != nil && ref.Value != nil; i++ {
		name, isKey := path[i].(string)
		if !isKey {
			ref = ref.Value.Items
			continue
		}
		known, extra := properties(ref), ref.Value.AdditionalProperties
		open := len(known) == 0 || extra.Schema != nil || extra.Has != nil && *extra.Has
		if ref = known[name]; ref == nil && !open {
			return Field{}, fmt.Errorf("%s has no field %q in .%s (it has: %s)", r.ID, name, strings.Join(steps[:i], "."), listOrNone(sortedKeys(known)))
		}
	}
	return newField(steps, ref), nil
}

func (r *Route) bodySchema() *openapi3.SchemaRef {
	if r.body == nil {
		return nil
	}
	if _, media := preferJSON(r.body.Content); media != nil {
		return media.Schema
	}
	return nil
}

// RequestFields lists the parameters, and the first few levels of the body.
func (r *Route) RequestFields() []Field {
	var fields []Field
	for _, name := range r.pathNames() {
		fields = append(fields, Field{Path: []string{"path", name}, Type: "string"})
	}
	for _, p := range r.parameters {
		if p.In == "query" || p.In == "header" {
			fields = append(fields, newField([]string{p.In, partName(p)}, p.Schema))
		}
	}
	return appendFields(fields, []string{"body"}, r.bodySchema())
}

func appendFields(fields []Field, path []string, ref *openapi3.SchemaRef) []Field {
	const deepest, most = 4, 60
	known := properties(ref)
	for _, name := range sortedKeys(known) {
		if len(path) < deepest && len(fields) < most && !absent(known[name], true) {
			below := append(slices.Clone(path), name)
			fields = appendFields(append(fields, newField(below, known[name])), below, known[name])
		}
	}
	return fields
}

func newField(path []string, ref *openapi3.SchemaRef) Field {
	f := Field{Path: path}
	if ref != nil && ref.Value != nil {
		value, _ := mediaSample(&openapi3.MediaType{Schema: ref}, true)
		f.Type, f.Sample = typeOf(flatten(ref.Value)), plain(value)
	}
	return f
}

// properties gathers those of a schema and of every schema that it combines.
func properties(ref *openapi3.SchemaRef) openapi3.Schemas {
	all := openapi3.Schemas{}
	seen := map[*openapi3.Schema]bool{}
	for queue := (openapi3.SchemaRefs{ref}); len(queue) > 0; queue = queue[1:] {
		if queue[0] == nil || queue[0].Value == nil || seen[queue[0].Value] {
			continue
		}
		s := queue[0].Value
		seen[s] = true
		for name, property := range s.Properties {
			if all[name] == nil {
				all[name] = property
			}
		}
		queue = slices.Concat(queue, s.AllOf, s.AnyOf, s.OneOf)
	}
	return all
}

// AnswerSample returns the decoded Example, or nil if that is not JSON.
func (r *Route) AnswerSample() any {
	value, _ := ParseJSON(r.Example)
	return value
}

// ErrorSample returns a body that the document gives for a 4xx, or nil.
func (d *Document) ErrorSample() any {
	for _, r := range d.Routes {
		responses := r.responses()
		for _, key := range sortedKeys(responses) {
			if response := responses[key]; (strings.HasPrefix(key, "4") || key == "default") && response != nil && response.Value != nil {
				if value := contentSample(response.Value.Content); value != nil {
					return value
				}
			}
		}
	}
	return nil
}

// EventSamples returns a body for each webhook, by name.
func (d *Document) EventSamples() map[string]any {
	samples := map[string]any{}
	for name, item := range d.api.Webhooks {
		if item != nil && item.Post != nil && item.Post.RequestBody != nil && item.Post.RequestBody.Value != nil {
			samples[name] = contentSample(item.Post.RequestBody.Value.Content)
		}
	}
	return samples
}

func contentSample(content openapi3.Content) any {
	if name, media := preferJSON(content); isJSON(name) && media != nil {
		value, _ := mediaSample(media, false)
		return plain(value)
	}
	return nil
}

// KeyHeader returns the header in which the document expects an API key, or "" for a bearer token
// or if it does not say.
func (d *Document) KeyHeader() string {
	if d.api.Components == nil {
		return ""
	}
	schemes := d.api.Components.SecuritySchemes
	for _, name := range sortedKeys(schemes) {
		if s := schemes[name]; s != nil && s.Value != nil && s.Value.Type == "apiKey" && s.Value.In == "header" {
			return s.Value.Name
		}
	}
	return ""
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
