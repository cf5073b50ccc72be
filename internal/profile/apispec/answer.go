package apispec

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// prepareAnswer picks the first success status, and makes its body.
func (r *Route) prepareAnswer() error {
	responses := r.responses()
	for _, key := range sortedKeys(responses) { // 200 sorts before 2XX, and that before 302 and default
		if key != "default" && !strings.HasPrefix(key, "2") && !strings.HasPrefix(key, "3") {
			continue
		}
		var err error
		if r.Status, err = strconv.Atoi(key); err != nil {
			r.Status = http.StatusOK
		}
		if r.Status < 200 || r.Status > 399 || responses[key] == nil || responses[key].Value == nil {
			return fmt.Errorf("its response %s is empty, or is no HTTP status", key)
		}
		if err = r.prepareExample(responses[key].Value.Content); err != nil {
			return fmt.Errorf("its response %s: %w", key, err)
		}
		return nil
	}
	if len(responses) > 0 {
		return errors.New("none of its responses is a success")
	}
	r.Status = http.StatusOK // OpenAPI 3.1 lets an operation leave its responses out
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
	value, err := mediaSample(media, false)
	if err != nil {
		return err
	}
	r.ContentType = concrete(name)
	if isJSON(name) {
		r.Example, err = json.Marshal(r.doc.unround(value))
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
