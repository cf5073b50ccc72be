package engine

import (
	"slices"
	"strings"
)

// shortestIDPart keeps a short word or number from finding random ids.
const shortestIDPart = 4

// Search finds part of a text, in any case. The empty one finds everything.
type Search struct{ lower string }

// NewSearch searches for a text.
func NewSearch(text string) Search { return Search{strings.ToLower(text)} }

// In tells whether one of the texts has it.
func (s Search) In(texts ...string) bool {
	return s.lower == "" || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), s.lower) })
}

// InID is In for random ids.
func (s Search) InID(ids ...string) bool { return len(s.lower) >= shortestIDPart && s.In(ids...) }
