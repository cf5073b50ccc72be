package apispec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// SampleParts returns the nth of some requests that the route should accept: its examples, and
// made-up values for whatever else it requires.
func (r *Route) SampleParts(nth int) Parts {
	parts := Parts{"path": map[string]any{}, "query": map[string]any{}, "header": map[string]any{}}
	for _, name := range r.pathNames() {
		parts["path"].(map[string]any)[name] = "1"
	}
	for _, p := range r.parameters {
		place, ok := parts[p.In].(map[string]any)
		if !ok || !p.Required {
			continue
		}
		value := r.doc.sample(mediaOf(p), r.doc.request, 0)
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		place[partName(p)] = fmt.Sprint(value)
	}
	if r.body != nil && r.body.Required {
		parts["body"] = map[string]any{}
		if body := r.doc.sample(r.ownMedia(), r.doc.request, nth); body != nil {
			parts["body"] = body
		}
	}
	return parts
}

func partName(p *openapi3.Parameter) string {
	if p.In == "header" {
		return strings.ToLower(p.Name)
	}
	return p.Name
}

func (r *Route) pathNames() []string {
	names := pathVariable.FindAllString(r.Path, -1)
	for i, name := range names {
		names[i] = strings.Trim(name, "{}")
	}
	return names
}

// NewRequest is the reverse of Parse. It also returns the path's variables and the body.
func (r *Route) NewRequest(baseURL string, parts Parts) (req *http.Request, vars map[string]string, body []byte, err error) {
	vars = map[string]string{}
	path := r.Path
	for name, values := range texts(parts["path"]) {
		vars[name] = values[0]
		path = strings.Replace(path, "{"+name+"}", url.PathEscape(values[0]), 1)
	}
	header := http.Header{}
	for name, values := range texts(parts["header"]) {
		header.Set(name, values[0])
	}
	if value, ok := parts["body"]; ok && r.body != nil {
		switch {
		case r.jsonType != "":
			header.Set("Content-Type", concrete(r.jsonType))
			if body, err = json.Marshal(value); err != nil {
				return nil, nil, nil, err
			}
		case r.ownMedia() != nil:
			header.Set("Content-Type", formType)
			body = []byte(writeForm(value, r.ownMedia().Encoding).Encode())
		default:
			return nil, nil, nil, errors.New("its body is neither JSON nor a form")
		}
	}
	if req, err = http.NewRequest(r.Method, strings.TrimSuffix(baseURL, "/")+path, bytes.NewReader(body)); err != nil {
		return nil, nil, nil, err
	}
	req.Header, req.URL.RawQuery = header, texts(parts["query"]).Encode()
	return req, vars, body, nil
}

func texts(object any) url.Values {
	values := url.Values{}
	fields, _ := object.(map[string]any)
	for name, value := range fields {
		values.Set(name, fmt.Sprint(value))
	}
	return values
}
