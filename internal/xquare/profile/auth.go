package profile

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/xquare/conformance/internal/yamlfile"
)

type auth struct {
	Header string            `yaml:"header,omitempty"`
	Scheme string            `yaml:"scheme,omitempty"`
	Also   map[string]string `yaml:"also,omitempty"`
}

// APIKey returns the key that a request presents, or "". A key counts only together with the
// further headers that the format asks for.
func (p *Profile) APIKey(h http.Header) string {
	for name, value := range p.doc.Auth.Also {
		if h.Get(name) != value {
			return ""
		}
	}
	value := h.Get(p.doc.Auth.Header)
	if p.doc.Auth.Scheme == "" {
		return value
	}
	scheme, key, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, p.doc.Auth.Scheme) {
		return ""
	}
	return strings.TrimSpace(key)
}

// Authorize makes a request present the key.
func (p *Profile) Authorize(h http.Header, key string) {
	h.Set(p.doc.Auth.Header, strings.TrimSpace(p.doc.Auth.Scheme+" "+key))
	for name, value := range p.doc.Auth.Also {
		h.Set(name, value)
	}
}

// Challenge is the WWW-Authenticate of a 401.
func (p *Profile) Challenge() string {
	if a := p.doc.Auth; a.Scheme == "" || !strings.EqualFold(a.Header, "Authorization") {
		return fmt.Sprintf(`APIKey realm="XQUARE", header=%q`, a.Header)
	}
	return p.doc.Auth.Scheme + ` realm="XQUARE"`
}

// ownHeaders are those that the mock judges by its own rules, whatever the spec says of them.
func (a auth) ownHeaders() []string {
	list := append(names(a.Also), a.Header, "Idempotency-Key")
	for i, name := range list {
		list[i] = strings.ToLower(name)
	}
	return list
}

// reminder ends the message of a 401, which would otherwise blame a good key.
func (a auth) reminder() (text string) {
	for _, name := range names(a.Also) {
		text += fmt.Sprintf(" A key counts only with the header %s: %s.", name, a.Also[name])
	}
	return text
}

func (a auth) check(at *yamlfile.Node) error {
	for _, kid := range at.At("also").Kids {
		if kid.Kind == yamlfile.Null {
			return kid.Errorf("write the value that the mock is to expect, such as test-app")
		}
	}
	if own := slices.Sorted(slices.Values(a.ownHeaders())); len(slices.Compact(own)) != len(own) {
		return at.Errorf("the API key, the Idempotency-Key and each entry of also need a header of their own")
	}
	return nil
}
