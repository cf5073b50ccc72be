package apispec

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/getkin/kin-openapi/openapi3"
)

var unicodeEscape = regexp.MustCompile(`\\u([0-9A-Fa-f]{4})`)

// tameSchemas rewrites what the validators would choke on, so that its operations can be served.
func (d *Document) tameSchemas() {
	open := map[*openapi3.Schema]bool{}
	_ = d.api.WalkSchemas(func(_ string, ref *openapi3.SchemaRef) error { // fails only if this does
		s := ref.Value
		if s.Pattern != "" {
			pattern := unicodeEscape.ReplaceAllString(s.Pattern, `\x{$1}`)
			if _, err := regexp.Compile(pattern); err != nil {
				d.warn(s.Origin, "the pattern %q is not enforced: %v", s.Pattern, err)
				pattern = ""
			}
			s.Pattern = pattern
		}
		if s.Const != nil && len(s.Enum) == 0 {
			s.Enum, s.Const = []any{s.Const}, nil // kin-openapi checks parameters without const
		}
		// Authors write oneOf for choices that overlap, and their servers take what fits two.
		if len(s.AnyOf) > 0 && len(s.OneOf) > 0 {
			s.AllOf = append(slices.Clip(s.AllOf), (&openapi3.Schema{AnyOf: s.OneOf}).NewRef())
		} else if len(s.OneOf) > 0 {
			s.AnyOf = s.OneOf
		}
		s.OneOf = nil
		d.cutLoops(s, open)
		return nil
	})
}

// cutLoops stops a schema from applying itself to the very value that it is checking, as a child
// does that extends a parent which lists its children. Recursion into properties and items stays.
// open holds the schemas that were seen: true while they are being searched.
func (d *Document) cutLoops(s *openapi3.Schema, open map[*openapi3.Schema]bool) {
	if _, seen := open[s]; seen {
		return
	}
	open[s] = true
	inPlace := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, openapi3.SchemaRefs{s.Not, s.If, s.Then, s.Else})
	for _, name := range sortedKeys(s.DependentSchemas) {
		inPlace = append(inPlace, s.DependentSchemas[name])
	}
	for _, ref := range inPlace {
		switch {
		case ref == nil || ref.Value == nil:
		case open[ref.Value]:
			d.warn(s.Origin, "%s includes itself by way of this schema; that step is not enforced", ref.Ref)
			*ref = openapi3.SchemaRef{Value: &openapi3.Schema{}}
		default:
			d.cutLoops(ref.Value, open)
		}
	}
	open[s] = false
}

var longInteger = regexp.MustCompile(`[\s:,\[]-?[1-9][0-9]{15,19}\b`)

func (d *Document) noteLongIntegers() {
	d.long = map[float64]json.Number{}
	for _, text := range d.Texts {
		for _, match := range longInteger.FindAllString(text, -1) {
			rounded, _ := strconv.ParseFloat(match[1:], 64) // digits always parse
			d.long[rounded] = json.Number(match[1:])
		}
	}
}

// exact copies an example into the types that ParseJSON yields, and gives its 64-bit ids their
// digits back. The loader reads numbers as floats.
func (d *Document) exact(value any) any { return d.unround(plain(value)) }

func (d *Document) unround(value any) any {
	switch v := value.(type) {
	case json.Number:
		rounded, _ := v.Float64()
		return cmp.Or(d.long[rounded], v)
	case []any:
		for i := range v {
			v[i] = d.unround(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = d.unround(v[key])
		}
	}
	return value
}
