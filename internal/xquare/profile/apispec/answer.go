package apispec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// prepareAnswer picks the first success status, or failing that the first error, and makes its body.
func (r *Route) prepareAnswer() error {
	responses := r.responses()
	keys := sortedKeys(responses) // 200 sorts before 2XX, and that before 302 and default
	i := slices.IndexFunc(keys, func(key string) bool { return key == "default" || key >= "2" && key < "4" })
	if i < 0 {
		if i = slices.IndexFunc(keys, func(key string) bool { return key >= "4" && key < "6" }); i < 0 {
			r.Status = http.StatusOK // OpenAPI 3.1 lets an operation leave its responses out
			return nil
		}
		r.doc.warn(r.operation.Origin, "operation %s has no response that is a success, so it answers with its %s", r.fullName(), keys[i])
	}
	key, response := keys[i], responses[keys[i]]
	r.Status, _ = strconv.Atoi(strings.NewReplacer("default", "200", "X", "0", "x", "0").Replace(key))
	if r.Status < 200 || r.Status > 599 || response == nil || response.Value == nil {
		return fmt.Errorf("its response %s is empty, or is no HTTP status", key)
	}
	r.answer = response.Value
	if err := cmp.Or(usable(r.answer.Extensions), r.prepareExample(r.answer.Content)); err != nil {
		return fmt.Errorf("its response %s: %w", key, err)
	}
	return nil
}

func (r *Route) responses() map[string]*openapi3.ResponseRef {
	if r.operation.Responses == nil {
		return nil
	}
	return r.operation.Responses.Map()
}

func (r *Route) prepareExample(content openapi3.Content) error {
	name, media := preferJSON(content)
	if media == nil || r.Status == http.StatusNoContent || r.Status == http.StatusNotModified {
		return nil
	}
	if given := givenExamples(media); given != nil && !isJSON(name) {
		media = &openapi3.MediaType{Example: given[0]} // its schema is of what the text holds
	}
	value, err := r.checkedExample("answer", media, r.doc.answer)
	if err != nil {
		return err
	}
	r.ContentType = concrete(name)
	if isJSON(name) {
		r.Example, err = json.Marshal(value)
	} else if text, ok := value.(string); ok {
		r.Example = []byte(text)
	} else {
		r.doc.warn(r.operation.Origin, "operation %s answers with an empty body: %s needs an example that is a string", r.fullName(), name)
	}
	return err
}

// preferJSON picks the media type to use: application/json, other JSON, or else the first.
func preferJSON(content openapi3.Content) (string, *openapi3.MediaType) {
	names := sortedKeys(content)
	if len(names) == 0 {
		return "", nil
	}
	i := slices.Index(names, "application/json")
	if i < 0 {
		i = max(0, slices.IndexFunc(names, isJSON))
	}
	return names[i], content[names[i]]
}

func isJSON(mediaType string) bool {
	name, _, _ := mime.ParseMediaType(mediaType)
	return name == "*/*" || name == "application/*" || strings.HasSuffix(name, "/json") || strings.HasSuffix(name, "+json")
}

func concrete(mediaType string) string {
	switch {
	case !strings.Contains(mediaType, "*"):
		return mediaType
	case isJSON(mediaType):
		return "application/json"
	}
	return "application/octet-stream"
}
