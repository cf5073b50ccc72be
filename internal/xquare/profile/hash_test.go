package profile

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/xquare/conformance/internal/xquare/profile/apispec"
	"github.com/xquare/conformance/spec"
)

// Policies pin these hashes. The second covers the built-in spec's text, comments and all.
func TestPublishedHashesStand(t *testing.T) {
	if got := generalBuiltin().Info(); got != Builtin().Info() {
		t.Errorf("the built-in spec or profile has changed, which breaks every pin of it: %+v", got)
	}
	p := must(overBuiltin("times: seconds\n"))
	if got := p.Info().TextHash; got != "sha256:b2648bcd287ffff245e9b8b0271415b2063eb2ed5dd9b6f41acb67c0ef8f9dc5" {
		t.Errorf("got %s", got)
	}
	if got := p.Info().Hash; got != "sha256:673cfde53e87be4ef0475067583846e1a2707834ec61cee3e3935ba407e51153" {
		t.Errorf("got %s", got)
	}
}

func TestHashIsOfWhatTheFilesSay(t *testing.T) {
	api := string(must(os.ReadFile(dialectSpec)))
	const text = "name: a\nevents:\n  envelope: |\n    {id,\n     data}\n"
	hash := func(api, text string) string { return contentHash(text, api) }
	for name, resave := range map[string]func(string) string{
		"no final newline": strings.TrimSpace,
		"blank lines":      func(s string) string { return "\n" + s + "\n \n\n" },
		"trailing spaces":  func(s string) string { return strings.ReplaceAll(s, "\n", " \t\n") },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"comments":         func(s string) string { return "# Ours.\n---\n" + s + "# The end." },
		"as JSON":          func(s string) string { return string(must(json.Marshal(must(apispec.ParseFile("", []byte(s)))))) },
	} {
		if hash(resave(api), resave(text)) != hash(api, text) {
			t.Errorf("%s changed the hash", name)
		}
		if hash(resave(string(spec.OpenAPI)), resave(string(spec.Profile))) != builtinHash {
			t.Errorf("%s changed the built-in hash", name)
		}
	}
	hashes := map[string]bool{}
	for _, files := range [][2]string{
		{api, text}, {api, ""}, {api + "x-more: 1\n", text}, {api, strings.Replace(text, "data", "type", 1)},
		{api, "name: '1'"}, {api, "name: '1 '"}, {api, "name: '1 # b'"},
	} {
		hashes[hash(files[0], files[1])] = true
	}
	if len(hashes) != 7 {
		t.Errorf("got %v", hashes)
	}
}
