package apispec

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

const longestSample = 4096

func sampleString(schema *openapi3.Schema, nth int) string {
	length := int(min(schema.MinLength, longestSample))
	if pattern, err := syntax.Parse(schema.Pattern, syntax.Perl); err == nil && schema.Pattern != "" {
		var text []rune
		for extra := 0; extra <= length+1 && len(text) < max(length, 1); extra++ {
			text = spell(nil, pattern, extra+nth)
		}
		return string(text)
	}
	switch schema.Format {
	case "date-time":
		return "2026-01-01T00:00:00Z"
	case "date":
		return "2026-01-01"
	case "time":
		return "00:00:00Z"
	case "duration":
		return "P1D"
	case "uuid":
		return "00000000-0000-4000-8000-" + strconv.Itoa(1e11+nth)
	case "email", "idn-email":
		return "user@example.com"
	case "hostname", "idn-hostname":
		return "example.com"
	case "uri", "url", "iri":
		return "https://example.com/"
	case "ipv4":
		return "192.0.2.1"
	case "ipv6":
		return "2001:db8::1"
	case "byte":
		return "c3RyaW5n"
	}
	text := "string"
	if nth > 0 {
		text = strconv.Itoa(nth) + text
	}
	text += strings.Repeat("x", max(0, length-len(text)))
	if limit := schema.MaxLength; limit != nil && uint64(len(text)) > *limit {
		return text[:*limit]
	}
	return text
}

// spell appends a text that the pattern matches, with up to extra turns of each repetition.
func spell(text []rune, re *syntax.Regexp, extra int) []rune {
	turns := 1
	switch re.Op {
	case syntax.OpLiteral:
		return append(text, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(text, 'a')
	case syntax.OpCharClass:
		for _, liked := range "1Aa" {
			for i := 0; i < len(re.Rune); i += 2 {
				if re.Rune[i] <= liked && liked <= re.Rune[i+1] {
					return append(text, liked)
				}
			}
		}
		return append(text, re.Rune[:min(1, len(re.Rune))]...)
	case syntax.OpAlternate:
		return spell(text, re.Sub[0], extra)
	case syntax.OpQuest:
		turns = min(extra, 1)
	case syntax.OpStar:
		turns = extra
	case syntax.OpPlus:
		turns = 1 + extra
	case syntax.OpRepeat:
		if turns = re.Min + extra; re.Max >= 0 {
			turns = min(turns, re.Max)
		}
	}
	for ; turns > 0 && len(text) < longestSample; turns-- {
		for _, sub := range re.Sub {
			text = spell(text, sub, extra)
		}
	}
	return text
}

// sampleNumber returns 1, or the allowed number nearest to it.
func sampleNumber(schema *openapi3.Schema, nth int) json.Number {
	step := 1.0
	if m := schema.MultipleOf; m != nil && *m > 0 && (*m >= 1 || typeOf(schema) == "number") {
		step = *m
	}
	low, high := math.Inf(-1), math.Inf(1)
	if bound := cmp.Or(schema.ExclusiveMin.Value, schema.Min); bound != nil {
		low = *bound
	}
	if bound := cmp.Or(schema.ExclusiveMax.Value, schema.Max); bound != nil {
		high = *bound
	}
	first, last := math.Ceil(low/step), math.Floor(high/step)
	if first*step == low && (schema.ExclusiveMin.Value != nil || schema.ExclusiveMin.IsTrue()) {
		first++
	}
	if last*step == high && (schema.ExclusiveMax.Value != nil || schema.ExclusiveMax.IsTrue()) {
		last--
	}
	n := min(max(first, math.Ceil(1/step))+float64(nth), last) * step
	if first > last {
		n = (low + high) / 2
	}
	return json.Number(strconv.FormatFloat(n, 'g', 15, 64)) // 15 digits hide the rounding of the product
}
