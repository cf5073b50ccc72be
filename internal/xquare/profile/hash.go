package profile

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/xquare/conformance/internal/xquare/profile/apispec"
)

// The built-in format goes by the hash under which it was first published, so that one pin fits
// all reports. builtinContent is what contentHash would make of it; a test holds the two current.
const (
	builtinHash    = "sha256:04fbf45ab76f1e1ebda43fa27946a11c849f112c17947169a08330c04f28e493"
	builtinContent = "sha256:2f93dbc81784633fe2833be3fbb32a93b342fc265517c9e53386d0c865105e78"
)

// contentHash is of what the files say. Layout, quotes, comments and the order of keys are not in it.
func contentHash(texts ...string) string {
	said := make([]string, len(texts))
	for i, text := range texts {
		said[i] = tidy(text)
		if value, err := apispec.ParseFile("", []byte(said[i])); err == nil {
			canonical, _ := json.Marshal(value) // it sorts keys, and takes all that ParseFile gives
			said[i] = string(canonical)
		}
	}
	if sum := textHash(said...); sum != builtinContent {
		return sum
	}
	return builtinHash
}

// tidy removes the spaces that editors add or strip, which a block of YAML text would keep.
func tidy(text string) string {
	var tidied strings.Builder
	for line := range strings.Lines(strings.TrimRight(text, " \t\r\n")) {
		tidied.WriteString(strings.TrimRight(line, " \t\r\n"))
		tidied.WriteByte('\n')
	}
	return tidied.String()
}

// textHash does not depend on line ends, which git may have changed in the embedded files too.
func textHash(texts ...string) string {
	sum := sha256.New()
	for _, text := range texts {
		text = strings.ReplaceAll(text, "\r\n", "\n")
		fmt.Fprintf(sum, "%d\n%s", len(text), text)
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
