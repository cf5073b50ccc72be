package redact

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xquare/conformance/internal/harness/history"
)

func TestEachSpellingOfASecretIsMasked(t *testing.T) {
	const secret = `p/é "<k>" +9&😀zQ`
	for name, spelled := range map[string]string{
		"as it is":       secret,
		"in upper case":  `P/é "<K>" +9&😀ZQ`,
		"Go's JSON":      `p/é \"\u003ck\u003e\" +9\u0026😀zQ`,
		"Node's JSON":    `p/é \"<k>\" +9&😀zQ`,
		"Python's JSON":  `p/\u00e9 \"<k>\" +9&\ud83d\ude00zQ`,
		"PHP's JSON":     `p\/\u00e9 \"<k>\" +9&\ud83d\ude00zQ`,
		"in a form":      `p%2F%C3%A9+%22%3Ck%3E%22+%2B9%26%F0%9F%98%80zQ`,
		"in a URL":       `p%2f%c3%a9%20%22%3ck%3e%22%20%2b9%26%f0%9f%98%80zQ`,
		"in HTML":        `p/é &#34;&lt;k&gt;&#34; +9&amp;😀zQ`,
		"as base64":      base64.RawStdEncoding.EncodeToString([]byte(secret)),
		"as base64url":   base64.RawURLEncoding.EncodeToString([]byte(secret)),
		"as hexadecimal": "702fc3a920223c6b3e22202b3926f09f98807a51",
	} {
		if got := New(secret).String("before(" + spelled + ")after"); got != "before([redacted])after" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestASecretInsideLongerBase64IsMaskedAtEveryOffset(t *testing.T) {
	const secret = "correct-horse-battery"
	for _, user := range []string{"", "a", "ab", "abc:"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(user + secret + "!"))
		before, after, found := strings.Cut(New(secret).String(encoded), plainMask)
		// What stays is the user, the "!", the padding, and one shared character at each end.
		if !found || len(before) > len(user)*4/3+1 || len(after) > 5 {
			t.Errorf("user %q: %s became %s%s%s", user, encoded, before, plainMask, after)
		}
	}
}

func TestShortSecrets(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"1", `HTTP/1.1, attempt 1 of evt_1 to 127.0.0.1:1: exit code 1, {"amount":1}`, `HTTP/1.1, attempt 1 of evt_1 to 127.0.0.1:1: exit code 1, {"amount":1}`},
		{"1", "1", "[redacted]"},
		{"1", `?code=1&x "1" Bearer 1 is bad /hooks/1?`, `?code=[redacted]&x "[redacted]" Bearer [redacted] is bad /hooks/[redacted]?`},
		{"1", "output: 1\n  1\nhttp://1:1@host", "output: [redacted]\n  [redacted]\nhttp://[redacted]:[redacted]@host"},
		{"1", "exit code 1\n  output: no database 1 here", "exit code 1\n  output: no database [redacted] here"},
		{"a", "A hook said: a token is bad, X-Token: a", "A hook said: a token is bad, X-Token: [redacted]"},
		{"Zq", "no database for Zq, says \x1b[1mzq, or aZq", "no database for [redacted], says \x1b[1m[redacted], or aZq"},
		{"", "anything", "anything"},
		{"active", "active, not reactivated or inactive", "[redacted], not reactivated or inactive"},
		{"pin42", `{"log":"got\npin42"} ?a%3Dpin42`, `{"log":"got\n[redacted]"} ?a%3D[redacted]`},
		{"12345678", "x12345678y", "x[redacted]y"},
	} {
		if got := New(c.secret).String(c.text); got != c.want {
			t.Errorf("secret %q: got %q, want %q", c.secret, got, c.want)
		}
	}
}

func always(history.History) bool { return true }

func TestATinySecretIsMaskedInTheVendorsWordsAndNotInOurs(t *testing.T) {
	const text = `got 7 and {"pin":7} over HTTP/1.7`
	h := New("7").History(history.History{
		{Attempt: &history.Attempt{Request: &history.Message{Body: text}, Response: &history.Message{Body: text}}},
		{Call: &history.Call{Response: &history.Message{Body: text}, Request: &history.Message{Body: text}}},
		{Mark: &history.Mark{Text: text}, Hook: &history.Hook{Output: text}},
	}, always)
	got := []string{h[0].Attempt.Request.Body, h[1].Call.Response.Body, h[2].Mark.Text, h[0].Attempt.Response.Body, h[1].Call.Request.Body, h[2].Hook.Output}
	const masked = `got [redacted] and {"pin":[redacted]} over HTTP/1.7`
	if want := []string{text, text, text, masked, masked, masked}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestASecretThatACutLeavesHalfOfIsMasked(t *testing.T) {
	const secret = "Zk93hQ7vLw02mXp8RtYb5NcD"
	for kept := tiny; kept < len(secret); kept++ {
		h := New(secret).History(history.History{{Call: &history.Call{
			Body:    "key=" + secret[:kept] + "…",
			Request: &history.Message{Body: "key=" + secret[:kept], Omitted: len(secret) - kept},
		}}}, always)
		if call := h[0].Call; call.Request.Body != "key=[redacted]" || call.Body != "key=[redacted]…" {
			t.Errorf("cut after %d bytes: got %q and %q", kept, call.Request.Body, call.Body)
		}
	}
	if got := New(secret).String(secret[9:] + " was the tail"); got != "[redacted] was the tail" {
		t.Errorf("cut at the front: got %q", got)
	}
}

// plant fills every string below v, and returns the fields that it filled.
func plant(v reflect.Value, field, text string) (fields []string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(field + " " + text)
		return []string{field}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return plant(v.Elem(), field, text)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return plant(v.Index(0), field, text)
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.IsExported() {
				fields = append(fields, plant(v.Field(i), v.Type().Name()+"."+f.Name, text)...)
			}
		}
	case reflect.Map, reflect.Interface, reflect.Array:
		panic(field + " is of a kind that the redactor does not walk")
	}
	return fields
}

func texts(v reflect.Value) (all []string) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.String:
		return []string{v.String()}
	case reflect.Slice:
		for i := range v.Len() {
			all = append(all, texts(v.Index(i))...)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				all = append(all, texts(v.Field(i))...)
			}
		}
	}
	return all
}

func TestEveryFieldButOursIsMaskedInACopy(t *testing.T) {
	const secret = "Zk93hQ7vLw02"
	var h history.History
	fields := plant(reflect.ValueOf(&h).Elem(), "", secret)
	for _, field := range slices.Concat(ours, theirs) {
		if !slices.Contains(fields, field) && field != "Attempt.Response" && field != "Call.Request" {
			t.Errorf("a list names %s, which package history does not have", field)
		}
	}
	before := texts(reflect.ValueOf(h))
	for i, got := range texts(reflect.ValueOf(New(secret).History(h, always))) {
		want := fields[i] + " " + plainMask
		if slices.Contains(ours, fields[i]) {
			want = fields[i] + " " + secret
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !slices.Equal(before, texts(reflect.ValueOf(h))) {
		t.Error("the original was changed")
	}
}

func TestKeysThatDifferedStillDiffer(t *testing.T) {
	var h history.History
	for _, key := range []string{"first-secret", "second-secret", "first-secret", "\xfe", "\xff"} {
		h = append(h, history.Entry{Call: &history.Call{Key: key}})
	}
	var got []string
	for _, e := range New("first-secret", "second-secret").History(h, always) {
		got = append(got, e.Call.Key)
	}
	if want := []string{"[redacted]", "[redacted 2]", "[redacted]", `\xfe`, `\xff`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyTheValueThatAVerdictRestsOnIsSpared(t *testing.T) {
	h := New("active", "the-real-secret").History(history.History{
		{Observation: &history.Observation{Books: history.Books{Status: "active"}, Error: "the-real-secret"}},
		{Attempt: &history.Attempt{Error: "not active", Response: &history.Message{Body: "active"}}},
	}, func(h history.History) bool { return h[0].Observation.Status == "active" })
	got := []string{h[0].Observation.Status, h[0].Observation.Error, h[1].Attempt.Error, h[1].Attempt.Response.Body}
	if want := []string{"active", "[redacted 2]", "not [redacted]", "[redacted]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// An amount is written as text once it is that large.
func TestNumbersStayBelow2To53(t *testing.T) {
	h := New().History(history.History{{Observation: &history.Observation{Books: history.Books{Redeemed: 1 << 62, Effects: -1 << 62}}}}, always)
	if got := h[0].Observation; got.Redeemed != 1<<62 || got.Effects != -9007199254740991 {
		t.Errorf("got %+v", got.Books)
	}
}

func TestASecretURLHidesNoOtherAddressOnLoopback(t *testing.T) {
	r := New("postgres://shop:pw@127.0.0.1:27208/shop", "http://localhost:3000/h?k=a")
	for text, want := range map[string]string{
		"before 127.0.0.1:27845 accepted":            "before 127.0.0.1:27845 accepted",
		"POST http://localhost:3001/webhooks":        "POST http://localhost:3001/webhooks",
		"at postgres://shop:pw@127.0.0.1:27208/shop": "at [redacted]",
		"at http://localhost:3000/h?k=a":             "at [redacted]",
	} {
		if got := r.String(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
