package redact

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/xquare/conformance/internal/harness/history"
)

// ours are the fields that hold the harness's own ids and words, which can equal a secret only by chance.
// theirs hold nothing but the vendor's text. Any other field is taken to hold both.
var (
	ours = []string{
		"Setup.Keeps", "Mark.Kind", "Gap.Hook", "Hook.Name",
		"Event.ID", "Event.Type", "Event.Status", "Attempt.EventID", "Attempt.DeliveryID",
		"Attempt.Trouble", "Attempt.Odd",
		"Trial.Kind", "Trial.Of", "Steps.Of", "Step.Store",
		"Trigger.ActionID", "Trigger.Hook", "Trigger.Like", "Trigger.Odd", "Trigger.Reason", "Trigger.Outcome",
		"Call.Operation", "Call.ActionID", "Call.Code", "Call.Fault", "Call.Method", "Call.KeyOf", "Call.Content", "Call.Bytes",
	}
	theirs = []string{"Attempt.Response", "Call.Request", "Call.Body", "Call.Key", "Call.OtherKeys", "Hook.Output", "Trigger.Output", "Books.Status"}
)

func sourceOf(field string) source {
	if slices.Contains(theirs, field) {
		return vendor
	}
	return harness
}

// maxSafe is the largest integer that every JSON tool keeps whole.
const maxSafe = 1<<53 - 1

// History returns a copy of h without its secrets, and fit for JSON: valid UTF-8, and numbers
// clamped below 2^53. Different masked texts get different masks, so what differed still differs.
//
// same reports whether a copy is still judged like h. A value that cannot be masked without changing
// the judgement is a word of the contract, such as the status "active", and stays; raw messages,
// which rules never read, are masked regardless.
func (r *Redactor) History(h history.History, same func(history.History) bool) history.History {
	c := copier{redactor: r, masks: map[string]string{}, spared: map[string]bool{}}
	redacted := c.history(h)
	if len(c.masked) == 0 || same(redacted) {
		return redacted
	}
	values := slices.Clone(c.masked)
	for _, value := range values {
		c.spared[value] = true
	}
	for _, value := range values {
		c.spared[value] = false
		c.spared[value] = !same(c.history(h))
	}
	return c.history(h)
}

// copier walks by reflection, so that a field added to package history is redacted from the start.
type copier struct {
	redactor *Redactor
	masks    map[string]string
	masked   []string // the distinct values outside raw messages that held a secret
	spared   map[string]bool
}

func (c *copier) history(h history.History) history.History {
	var copied history.History
	c.copy(reflect.ValueOf(&copied).Elem(), reflect.ValueOf(h), "")
	return copied
}

// copy fills to from from. field is the "Type.Field" that holds them.
func (c *copier) copy(to, from reflect.Value, field string) {
	switch from.Kind() {
	case reflect.String:
		to.SetString(validUTF8(c.fact(from.String(), field)))
	case reflect.Int, reflect.Int64:
		if to.Set(from); from.Type() != reflect.TypeFor[history.Amount]() {
			to.SetInt(max(-maxSafe, min(from.Int(), maxSafe)))
		}
	case reflect.Pointer:
		to.Set(reflect.New(from.Type().Elem()))
		c.copy(to.Elem(), from.Elem(), field)
	case reflect.Slice:
		if from.Len() > 0 {
			to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		}
		for i := range from.Len() {
			c.copy(to.Index(i), from.Index(i), field)
		}
	case reflect.Struct:
		c.copyStruct(to, from, field)
	default:
		to.Set(from)
	}
}

func (c *copier) copyStruct(to, from reflect.Value, field string) {
	switch t := from.Type(); t {
	case reflect.TypeFor[time.Time]():
		to.Set(reflect.ValueOf(from.Interface().(time.Time).UTC()))
	case reflect.TypeFor[history.Message]():
		to.Set(reflect.ValueOf(c.message(from.Interface().(history.Message), sourceOf(field))))
	default:
		for i := range from.NumField() {
			if !from.Field(i).IsZero() {
				c.copy(to.Field(i), from.Field(i), t.Name()+"."+t.Field(i).Name)
			}
		}
	}
}

func (c *copier) message(m history.Message, by source) history.Message {
	m.Line, m.Body, m.Headers = validUTF8(c.text(m.Line, harness, false)), validUTF8(c.text(m.Body, by, m.Omitted > 0)), slices.Clone(m.Headers)
	for i, header := range m.Headers {
		m.Headers[i] = validUTF8(c.text(header, by, false))
	}
	return m
}

func (c *copier) fact(value, field string) string {
	if slices.Contains(ours, field) || c.spared[value] {
		return value
	}
	redacted := c.text(value, sourceOf(field), false)
	if redacted != value && !slices.Contains(c.masked, value) {
		c.masked = append(c.masked, value)
	}
	return redacted
}

// text takes a final ellipsis as a sign that the value was cut.
func (c *copier) text(value string, by source, cut bool) string {
	text, clipped := strings.CutSuffix(value, "…")
	return c.redactor.replace(text, by, cut || clipped, c.mask) + value[len(text):]
}

func (c *copier) mask(found string) string {
	if _, known := c.masks[found]; !known {
		c.masks[found] = plainMask
		if n := len(c.masks); n > 1 {
			c.masks[found] = fmt.Sprintf("[redacted %d]", n)
		}
	}
	return c.masks[found]
}

// validUTF8 spells out invalid bytes. JSON would turn them all into U+FFFD, and two different
// idempotency keys into one.
func validUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\x%02x`, text[0])
		} else {
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}
