package store

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"
)

const shortestMark = 4

// marks finds the marks of every open Watch in one pass, however many there are.
type marks struct {
	mu sync.RWMutex
	// byEnding goes by a spelling's last four bytes, since ids share their first.
	byEnding map[[shortestMark]byte][]spelling
}

type spelling struct {
	text  string
	watch *Watch
}

func ending(text string) [shortestMark]byte {
	return [shortestMark]byte([]byte(text[len(text)-shortestMark:]))
}

// spellings gives the forms in which marks may travel.
func spellings(marks []string) (texts []string) {
	for _, mark := range marks {
		if len(mark) < shortestMark {
			continue
		}
		inHex := hex.EncodeToString([]byte(mark))
		texts = append(texts, mark, inHex, strings.ToUpper(inHex))
		if id, err := uuid.Parse(mark); err == nil { // a uuid column travels as 16 bytes, or without its hyphens
			texts = append(texts, string(id[:]), hex.EncodeToString(id[:]))
		}
		for offset := range 3 {
			for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
				// Only the characters that no neighbouring byte has a part in are certain.
				encoded := alphabet.EncodeToString(append(make([]byte, offset), mark...))
				texts = append(texts, encoded[(offset*8+5)/6:(offset+len(mark))*8/6])
			}
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func (m *marks) add(w *Watch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byEnding == nil {
		m.byEnding = map[[shortestMark]byte][]spelling{}
	}
	for _, text := range spellings(w.marks) {
		m.byEnding[ending(text)] = append(m.byEnding[ending(text)], spelling{text, w})
	}
}

func (m *marks) remove(w *Watch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, text := range spellings(w.marks) {
		key := ending(text)
		m.byEnding[key] = slices.DeleteFunc(m.byEnding[key], func(s spelling) bool { return s.watch == w })
		if len(m.byEnding[key]) == 0 {
			delete(m.byEnding, key)
		}
	}
}

// find adds to found the Watches whose marks data holds.
func (m *marks) find(found []*Watch, data []byte) []*Watch {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for end := shortestMark; end <= len(data) && len(m.byEnding) > 0; end++ {
		for _, s := range m.byEnding[[shortestMark]byte(data[end-shortestMark:end])] {
			if start := end - len(s.text); start >= 0 && string(data[start:end]) == s.text {
				found = union(found, []*Watch{s.watch})
			}
		}
	}
	return found
}
