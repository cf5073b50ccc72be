package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

// badge is a verdict as readers see it. The symbol and the word carry it without colour.
type badge struct{ Class, Symbol, Word string }

var (
	passed     = badge{"pass", "✓", "Passed"}
	failed     = badge{"fail", "✕", "Failed"}
	warning    = badge{"warn", "!", "Warning"}
	unverified = badge{"unverified", "?", "Unverified"}
	moot       = badge{"moot", "–", "Not applicable"}
)

func badgeOf(verdict rules.Verdict, level catalog.Level) badge {
	switch verdict {
	case rules.Pass:
		return passed
	case rules.Fail:
		return pick(level == catalog.Must, failed, warning)
	case rules.NotApplicable:
		return moot
	}
	return unverified
}

// scenarioBadge goes by the findings, since a should can fail in a must scenario and a must in any.
func scenarioBadge(s report.Scenario) badge {
	for _, f := range s.Findings {
		if f.Level == catalog.Must {
			return failed
		}
	}
	if len(s.Findings) > 0 {
		return warning
	}
	return badgeOf(s.Verdict, s.Level)
}

var sources = map[catalog.Source]string{
	catalog.Published: "XQUARE's contract",
	catalog.Derived:   "Derived from XQUARE's contract",
	catalog.Ours:      "Our advice",
}

// words are the functions that every template may call.
var words = map[string]any{
	"badge":         badgeOf,
	"scenarioBadge": scenarioBadge,
	"source":        func(s catalog.Source) string { return cmp.Or(sources[s], string(s)) },
	"sideName":      func(s catalog.Side) string { return sideNames[s] },
	"date":          func(t time.Time) string { return t.UTC().Format("2 January 2006, 15:04 UTC") },
	"length":        func(m history.Millis) string { return m.Duration().Round(10 * time.Millisecond).String() },
	"join":          func(items []string) string { return strings.Join(items, ", ") },
	"add":           func(a, b int) int { return a + b },
	"plural":        plural,
	"some":          some,
}

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

// some names the first few items and counts the rest.
func some(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Printable spells out the characters with which a vendor's text could drive a terminal, or turn
// round the text after it. Line breaks and tabs stay.
func Printable(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
