package apispec

import (
	"cmp"
	"maps"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

// combined lists the schemas, and every schema that they combine with allOf, anyOf or oneOf.
func combined(refs ...*openapi3.SchemaRef) (all []*openapi3.Schema) {
	seen := map[*openapi3.Schema]bool{}
	for queue := slices.Clone(refs); len(queue) > 0; queue = queue[1:] {
		if queue[0] == nil || queue[0].Value == nil || seen[queue[0].Value] {
			continue
		}
		s := queue[0].Value
		seen[s], all = true, append(all, s)
		queue = append(queue, slices.Concat(s.AllOf, s.AnyOf, s.OneOf)...)
	}
	return all
}

// anyBelow is what any of the schemas takes in a field, given its name, or in an item, given a
// number. It is nil if none says.
func anyBelow(schemas []*openapi3.Schema, step any) *openapi3.SchemaRef {
	var refs openapi3.SchemaRefs
	for _, s := range schemas {
		if name, isName := step.(string); isName {
			refs = append(refs, cmp.Or(s.Properties[name], s.AdditionalProperties.Schema))
		} else {
			refs = append(append(refs, s.Items), s.PrefixItems...)
		}
	}
	switch refs = slices.DeleteFunc(refs, func(ref *openapi3.SchemaRef) bool { return ref == nil }); len(refs) {
	case 0:
		return nil
	case 1:
		return refs[0]
	}
	return (&openapi3.Schema{AnyOf: refs}).NewRef()
}

// properties gathers those of a schema and of every schema that it combines.
func properties(ref *openapi3.SchemaRef) openapi3.Schemas {
	all := openapi3.Schemas{}
	for _, s := range slices.Backward(combined(ref)) {
		maps.Copy(all, s.Properties)
	}
	return all
}

// declaredTypes lists the types other than null that the schemas name or imply, or is nil if they
// leave the type open.
func declaredTypes(schemas []*openapi3.Schema) (types []string) {
	for _, s := range schemas {
		switch {
		case len(s.Type.Slice()) > 0:
			types = append(types, s.Type.Slice()...)
		case s.Items != nil:
			types = append(types, "array")
		case len(s.Properties) > 0:
			types = append(types, "object")
		default:
			for _, value := range s.Enum {
				switch value.(type) {
				case string:
					types = append(types, "string")
				case bool:
					types = append(types, "boolean")
				case float64:
					types = append(types, "number")
				}
			}
		}
	}
	slices.Sort(types)
	return slices.DeleteFunc(slices.Compact(types), func(name string) bool { return name == "null" })
}
