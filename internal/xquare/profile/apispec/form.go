package apispec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// This file reads forms, because kin-openapi refuses every request to an operation whose form has a
// list of objects, and holds a choice of schemas to all of them at once.

const formType, multipartType = "application/x-www-form-urlencoded", "multipart/form-data"

// formField has the texts that a form gives for a name, or the names that follow it in brackets.
type formField struct {
	texts []string
	kids  map[string]*formField
}

var (
	bracketed = regexp.MustCompile(`^[^\[\]]+(\[[^\[\]]*\])+$`)
	index     = regexp.MustCompile(`^[0-9]+$`)
)

// formValues splits a form's body. A boundary makes it a multipart one.
func formValues(body []byte, boundary string) (url.Values, error) {
	if boundary == "" {
		return url.ParseQuery(string(body))
	}
	values, parts := url.Values{}, multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one means that the last boundary is missing
			return values, nil
		} else if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		values.Add(part.FormName(), string(text))
	}
}

// readForm gives a form the structure and the types that it would have as JSON.
func readForm(values url.Values, media *openapi3.MediaType) (any, error) {
	root, known := new(formField), properties(media.Schema)
	for name, texts := range values {
		for i, text := range texts {
			steps := []string{name}
			if known[name] == nil && bracketed.MatchString(name) {
				steps = strings.Split(strings.ReplaceAll(strings.ReplaceAll(name, "[]", "["+strconv.Itoa(i)+"]"), "]", ""), "[")
			}
			if len(steps) > maxNesting {
				return nil, fmt.Errorf("a name is nested more than %d levels deep", maxNesting)
			}
			root.add(steps, strings.ToValidUTF8(text, "\ufffd"))
		}
	}
	for _, name := range sortedKeys(known) {
		root.unpack(name, known, media.Encoding[name].SerializationMethod())
	}
	return root.object(combined(media.Schema))
}

func (f *formField) add(steps []string, text string) {
	if len(steps) == 0 {
		f.texts = append(f.texts, text)
		return
	}
	if f.kids == nil {
		f.kids = map[string]*formField{}
	}
	f.kids[steps[0]] = cmp.Or(f.kids[steps[0]], new(formField))
	f.kids[steps[0]].add(steps[1:], text)
}

// unpack reads the styles without brackets in which OpenAPI lets a form hold a list or an object.
func (f *formField) unpack(name string, known openapi3.Schemas, style *openapi3.SerializationMethod) {
	types, kid := declaredTypes(combined(known[name])), f.kids[name]
	isObject := slices.Equal(types, []string{"object"})
	switch {
	case style.Style == openapi3.SerializationDeepObject:
	case kid == nil && isObject && style.Explode: // its fields stand among the form's own
		for field := range properties(known[name]) {
			if loose := f.kids[field]; known[field] == nil && loose != nil && loose.kids == nil {
				f.add([]string{name, field}, loose.texts[0])
				delete(f.kids, field)
			}
		}
	case kid != nil && len(kid.texts) == 1 && !style.Explode && (isObject || slices.Contains(types, "array")):
		separator := map[string]string{openapi3.SerializationSpaceDelimited: " ", openapi3.SerializationPipeDelimited: "|"}[style.Style]
		kid.texts = strings.Split(kid.texts[0], cmp.Or(separator, ","))
		for ; isObject && len(kid.texts) >= 2; kid.texts = kid.texts[2:] {
			kid.add(kid.texts[:1], kid.texts[1])
		}
	}
}

// value makes of the field what one of the schemas asks for. What fits none stays text, for the
// validator to refuse.
func (f *formField) value(schemas []*openapi3.Schema) (any, error) {
	types := declaredTypes(schemas)
	isList, keys := slices.Contains(types, "array"), sortedKeys(f.kids)
	var items []*formField
	switch {
	case len(keys) > 0 && len(f.texts) > 0:
		return nil, errors.New("a name has both a value and fields in brackets")
	case len(keys) > 0 && (isList || types == nil) && !slices.ContainsFunc(keys, func(key string) bool { return !index.MatchString(key) }):
		slices.SortStableFunc(keys, func(a, b string) int { return len(a) - len(b) })
		for _, key := range keys {
			items = append(items, f.kids[key])
		}
	case len(keys) > 0:
		return f.object(schemas)
	case len(f.texts) == 1 && takesText(schemas, f.texts[0]):
		return f.texts[0], nil
	case !isList || len(f.texts) == 1 && isJSONList(f.texts[0]):
		return formScalar(f.texts[0], schemas), nil
	default:
		for _, text := range f.texts {
			items = append(items, &formField{texts: []string{text}})
		}
	}
	list, below := make([]any, len(items)), combined(anyBelow(schemas, 0))
	for i, item := range items {
		var err error
		if list[i], err = item.value(below); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (f *formField) object(schemas []*openapi3.Schema) (_ any, err error) {
	object := make(map[string]any, len(f.kids))
	for name, kid := range f.kids {
		if object[name], err = kid.value(combined(anyBelow(schemas, name))); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func takesText(schemas []*openapi3.Schema, text string) bool {
	return slices.ContainsFunc(schemas, func(s *openapi3.Schema) bool {
		return slices.Contains(s.Enum, any(text)) || s.Type.Includes("string") && len(s.Enum) == 0
	})
}

func isJSONList(text string) bool {
	value, _ := ParseJSON([]byte(text))
	_, isList := value.([]any)
	return isList
}

func formScalar(text string, schemas []*openapi3.Schema) any {
	types := declaredTypes(schemas)
	if types == nil || takesText(schemas, text) || slices.Equal(types, []string{"string"}) {
		return text
	}
	numeric := slices.Contains(types, "integer") || slices.Contains(types, "number")
	if truth, err := strconv.ParseBool(text); err == nil && slices.Contains(types, "boolean") && (!numeric || !index.MatchString(text)) {
		return truth
	}
	if value, err := ParseJSON([]byte(text)); err == nil || text == "" {
		return value
	}
	return text
}

// writeForm is the reverse of readForm.
func writeForm(value any, encodings map[string]*openapi3.Encoding) url.Values {
	values := url.Values{}
	var write func(name string, value any, indexed bool)
	write = func(name string, value any, indexed bool) {
		switch v := value.(type) {
		case map[string]any:
			for key, field := range v {
				write(name+"["+key+"]", field, true)
			}
		case []any:
			for i, item := range v {
				if _, isObject := item.(map[string]any); indexed || isObject {
					write(name+"["+strconv.Itoa(i)+"]", item, true)
				} else {
					write(name, item, true)
				}
			}
		case nil:
			values.Add(name, "")
		default:
			values.Add(name, fmt.Sprint(v))
		}
	}
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		write(name, field, encodings[name].SerializationMethod().Style == openapi3.SerializationDeepObject)
	}
	return values
}
