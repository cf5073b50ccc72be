package history

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Bounds on what a history keeps of one message, so that a usual report stays under 5 MB.
const (
	maxBody       = 2048
	maxHeaders    = 24
	maxHeaderLine = 400
)

// RequestMessage is the raw side of a request.
func RequestMessage(r *http.Request, target string, body []byte) *Message {
	return message(r.Method+" "+target, r.Header, body)
}

// ResponseMessage is the raw side of an answer.
func ResponseMessage(status int, header http.Header, body []byte) *Message {
	return message(strings.TrimSpace(strconv.Itoa(status)+" "+http.StatusText(status)), header, body)
}

func message(line string, header http.Header, body []byte) *Message {
	m := &Message{
		Line:    Clip(line, maxHeaderLine),
		Body:    strings.ToValidUTF8(string(body[:min(len(body), maxBody)]), "\uFFFD"),
		Omitted: max(0, len(body)-maxBody),
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if len(m.Headers) < maxHeaders {
			m.Headers = append(m.Headers, Clip(name+": "+strings.Join(header[name], ", "), maxHeaderLine))
		}
	}
	return m
}

// Clip makes a vendor's text fit for a history: valid UTF-8, and about limit bytes at most.
func Clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// ClipStart keeps the end of a text instead. It starts at a word, so that it holds no half of a
// secret, which redaction would miss.
func ClipStart(text string, limit int) string {
	if text = strings.TrimSpace(text); len(text) > limit {
		text = "…" + strings.TrimLeftFunc(text[len(text)-limit:], func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
