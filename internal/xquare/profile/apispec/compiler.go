package apispec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// compiler turns the loader's schemas into JSON Schema 2020-12, and compiles each once. Left to
// itself kin-openapi compiles a 3.1 schema for every request, and rounds a 3.0 body's numbers.
type compiler struct {
	forRequests bool

	mu      sync.Mutex
	library *jsonschema.Compiler
	urls    map[*openapi3.Schema]string
	schemas map[string]*openapi3.Schema
}

func newCompiler(forRequests bool) *compiler {
	c := &compiler{
		forRequests: forRequests,
		library:     jsonschema.NewCompiler(),
		urls:        map[*openapi3.Schema]string{},
		schemas:     map[string]*openapi3.Schema{},
	}
	c.library.DefaultDraft(jsonschema.Draft2020)
	c.library.UseLoader(c)
	c.library.AssertFormat()
	c.library.RegisterFormat(integerFormat(32))
	c.library.RegisterFormat(integerFormat(64))
	return c
}

func (c *compiler) compile(ref *openapi3.SchemaRef) (*jsonschema.Schema, error) {
	if ref.Value == nil {
		return nil, fmt.Errorf("$ref %q leads only to itself", ref.Ref)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	schema, err := c.library.Compile(c.url(ref.Value))
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, fmt.Errorf("its schema is invalid: %s", mismatches(invalid.Err)[0])
	}
	if failed, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, failed.Err
	}
	return schema, err
}

func (c *compiler) url(s *openapi3.Schema) string {
	if c.urls[s] == "" {
		c.urls[s] = "schema:///" + strconv.Itoa(len(c.urls))
		c.schemas[c.urls[s]] = s
	}
	return c.urls[s]
}

// Load implements jsonschema.URLLoader. Each schema that is referred to is a resource of its own,
// so a bad one spoils only the operations that use it.
func (c *compiler) Load(url string) (any, error) {
	s := c.schemas[url]
	if s == nil {
		return nil, fmt.Errorf("no schema at %s", url)
	}
	var problem error
	text, err := json.Marshal(c.translate(s, &problem))
	if err = errors.Join(problem, err); err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}

// inert are the keywords that assert nothing, or that the loader has already acted on.
var inert = []string{
	"title", "description", "default", "example", "examples", "externalDocs", "xml", "discriminator", "deprecated",
	"nullable", "id", "definitions", "contentSchema", "contentEncoding", "contentMediaType",
}

func (c *compiler) translate(s *openapi3.Schema, problem *error) any {
	fields, _ := s.MarshalYAML() // never fails
	m, ok := fields.(map[string]any)
	if !ok {
		return fields // true or false
	}
	if err := cmp.Or(usable(s.Extensions), checkTypes(s)); err != nil {
		*problem = err
	}
	child := func(ref *openapi3.SchemaRef) any {
		switch {
		case ref == nil || ref.Value == nil:
			return true
		case ref.Ref != "":
			return map[string]any{"$ref": c.url(ref.Value)}
		}
		return c.translate(ref.Value, problem)
	}
	for key, value := range m {
		if _, extension := s.Extensions[key]; extension || strings.HasPrefix(key, "$") || slices.Contains(inert, key) {
			delete(m, key)
			continue
		}
		switch v := value.(type) {
		case *openapi3.SchemaRef:
			m[key] = child(v)
		case *openapi3.BoolSchema:
			if v.Schema != nil {
				m[key] = child(v.Schema)
			}
		case openapi3.SchemaRefs:
			list := make([]any, len(v))
			for i, ref := range v {
				list[i] = child(ref)
			}
			m[key] = list
		case openapi3.Schemas:
			named := make(map[string]any, len(v))
			for name, ref := range v {
				named[name] = child(ref)
			}
			m[key] = named
		}
	}
	return c.modernize(s, m)
}

// modernize gives OpenAPI's own keywords their meaning in JSON Schema.
func (c *compiler) modernize(s *openapi3.Schema, m map[string]any) any {
	exclusive := func(bound openapi3.ExclusiveBound, key, plain string) {
		if bound.Bool == nil {
			return
		}
		delete(m, key)
		if limit, ok := m[plain]; ok && *bound.Bool {
			m[key] = limit
		}
	}
	exclusive(s.ExclusiveMin, "exclusiveMinimum", "minimum")
	exclusive(s.ExclusiveMax, "exclusiveMaximum", "maximum")
	var required []string
	for _, name := range s.Required {
		if !absent(s.Properties[name], c.forRequests) && !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	if m["required"] = required; required == nil {
		delete(m, "required")
	}
	if !s.Nullable {
		return m
	}
	return map[string]any{"if": map[string]any{"type": "null"}, "else": m}
}

// absent reports whether a property travels only in the other direction.
func absent(property *openapi3.SchemaRef, inRequest bool) bool {
	if property == nil || property.Value == nil {
		return false
	}
	return inRequest && property.Value.ReadOnly || !inRequest && property.Value.WriteOnly
}

func checkTypes(s *openapi3.Schema) error {
	for _, name := range s.Type.Slice() {
		if !slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean", "null"}, name) {
			if s.Origin != nil {
				return fmt.Errorf("type %q on line %d is not a JSON type", name, s.Origin.Fields.Get("type").Line)
			}
			return fmt.Errorf("type %q is not a JSON type", name)
		}
	}
	return nil
}

func integerFormat(bits int) *jsonschema.Format {
	return &jsonschema.Format{Name: "int" + strconv.Itoa(bits), Validate: func(v any) error {
		n, _ := v.(json.Number)
		exact, ok := new(big.Rat).SetString(string(n))
		if !ok || !exact.IsInt() {
			return nil // that is for type to judge
		}
		if _, err := strconv.ParseInt(exact.Num().String(), 10, bits); err != nil {
			return errors.New("it is out of range")
		}
		return nil
	}}
}
