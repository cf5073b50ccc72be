// Command generate writes the parts of the npm and Python packages that follow from spec/control.yaml:
// the types, and a method for each operation on a Space. Run it as `go generate ./packages/generate`.
package main

//go:generate go run .

import (
	"cmp"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/xquare/conformance/spec"
)

const notice = "Code generated from spec/control.yaml by `go generate ./packages/generate`. DO NOT EDIT."

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the files by their paths from this folder.
func generate() (map[string]string, error) {
	doc, err := openapi3.NewLoader().LoadFromData(spec.Control)
	if err != nil {
		return nil, err
	}
	a := api{objects: map[string]*openapi3.Schema{}}
	for _, route := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
		if rest, ok := strings.CutPrefix(route, "/spaces/{space}/"); ok {
			item := doc.Paths.Value(route)
			for _, method := range slices.Sorted(maps.Keys(item.Operations())) {
				a.add(method, "/"+rest, item)
			}
		}
	}
	return map[string]string{
		"../npm/lib/routes.json":                  a.routes(),
		"../npm/types/control.d.ts":               a.typeScript(),
		"../python/xquare_conformance/control.py": a.python(),
	}, nil
}

// api is what can be done with a Space.
type api struct {
	operations []operation
	objects    map[string]*openapi3.Schema // those that an answer can hold, by name
}

type operation struct {
	id, summary, method, path string
	variables                 []field             // of the path
	input                     []field             // of the query for a GET, and otherwise of the body
	answer                    *openapi3.SchemaRef // nil for none; the items, for a list
	list                      bool
}

type field struct {
	name, remark string
	required     bool
	schema       *openapi3.SchemaRef
}

func (a *api) add(method, route string, item *openapi3.PathItem) {
	source := item.GetOperation(method)
	o := operation{id: source.OperationID, summary: source.Summary, method: method, path: route}
	for _, ref := range slices.Concat(item.Parameters, source.Parameters) {
		p := ref.Value
		f := field{p.Name, p.Description, p.Required, p.Schema}
		switch {
		case slices.Contains([]string{"space", "limit", "cursor", "order"}, p.Name): // the helpers supply these
		case p.In == openapi3.ParameterInPath:
			o.variables = append(o.variables, f)
		default:
			o.input = append(o.input, f)
		}
	}
	if source.RequestBody != nil {
		o.input = fields(source.RequestBody.Value.Content.Get("application/json").Schema.Value)
	}
	if response := cmp.Or(source.Responses.Status(200), source.Responses.Status(201)); response != nil {
		o.answer = response.Value.Content.Get("application/json").Schema
		if properties := o.answer.Value.Properties; properties["next"] != nil {
			o.answer, o.list = properties["data"].Value.Items, true
		}
		a.collect(o.answer)
	}
	a.operations = append(a.operations, o)
}

func (a *api) collect(s *openapi3.SchemaRef) {
	if s.Value.Items != nil {
		a.collect(s.Value.Items)
	}
	for _, property := range s.Value.Properties {
		a.objects[objectName(s)] = s.Value
		a.collect(property)
	}
}

// objectName leaves the name Space to the helpers' own class.
func objectName(s *openapi3.SchemaRef) string {
	if name := path.Base(s.Ref); name != "Space" {
		return name
	}
	return "SpaceSettings"
}

// fields has the required properties first.
func fields(s *openapi3.Schema) (all []field) {
	for _, name := range slices.Concat(s.Required, slices.Sorted(maps.Keys(s.Properties))) {
		if !slices.ContainsFunc(all, func(f field) bool { return f.name == name }) {
			p := s.Properties[name]
			all = append(all, field{name, p.Value.Description, slices.Contains(s.Required, name), p})
		}
	}
	return all
}

// language is how one language spells types.
type language struct {
	scalars map[string]string
	any     string
	list    func(item string) string
	choice  func(quoted []string) string
}

func (l language) typeOf(s *openapi3.SchemaRef) string {
	var parts []string
	switch v := s.Value; {
	case len(v.Properties) > 0:
		return objectName(s)
	case v.Items != nil:
		return l.list(l.typeOf(v.Items))
	case len(v.Enum) > 0:
		for _, value := range v.Enum {
			parts = append(parts, `"`+value.(string)+`"`)
		}
		return l.choice(parts)
	}
	for _, kind := range s.Value.Type.Slice() {
		parts = append(parts, l.scalars[kind])
	}
	return cmp.Or(strings.Join(parts, " | "), l.any)
}

func (l language) resultOf(o operation, nothing string) string {
	switch {
	case o.answer == nil:
		return nothing
	case o.list:
		return l.list(l.typeOf(o.answer))
	}
	return l.typeOf(o.answer)
}
