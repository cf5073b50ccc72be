package starter

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// shape writes a sample as a jq expression, with the guesses in place of their values.
func shape(sample any, path []string, guess func(path []string, sample any) string) string {
	indent := strings.Repeat("  ", len(path))
	object, isObject := sample.(map[string]any)
	if list, ok := sample.([]any); ok && len(list) > 0 && len(path) > 0 && says(words(path[0]), "error|problem") {
		return "[" + shape(list[0], path, guess) + "]"
	}
	if _, isList := sample.([]any); isList && len(path) > 0 && says(words(path[len(path)-1]), aRedemption) {
		return "(.redemptions // [])"
	} else if len(path) > 0 && !isList && (!isObject || len(object) == 0) {
		if expression := guess(path, sample); expression != "" {
			return expression
		}
	}
	if len(object) == 0 {
		return literal(sample)
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		lines = append(lines, fmt.Sprintf("%s  %s: %s", indent, keyText(key), shape(object[key], append(slices.Clone(path), key), guess)))
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n" + indent + "}"
}

func keyText(key string) string {
	if plainKey.MatchString(key) {
		return key
	}
	return literal(key)
}

// literal is JSON, which is both jq and YAML. It also escapes what YAML takes for a line break, or forbids.
func literal(value any) string {
	text, _ := json.Marshal(value) // samples came from JSON
	return unusual.ReplaceAllStringFunc(string(text), func(s string) string { return fmt.Sprintf(`\u%04x`, []rune(s)[0]) })
}

var unusual = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func pathText(path []string) string {
	text := ""
	for _, key := range path {
		text += "." + keyText(key)
	}
	return text
}
