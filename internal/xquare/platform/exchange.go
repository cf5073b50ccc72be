package platform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// client opens a connection for each request, since Go silently repeats a keyed POST when a reused
// one breaks. It follows no redirect, which would take the API key elsewhere.
var client = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, Proxy: http.ProxyFromEnvironment},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Timeout:       20 * time.Second,
}

// request can be sent any number of times.
type request struct {
	method, url string
	header      http.Header
	body        []byte
}

func (r request) with(name string, values ...string) request {
	r.header = r.header.Clone()
	r.header[name] = values
	return r
}

func (r request) keyed(key string) request { return r.with("Idempotency-Key", key) }

func (r request) key() string { return r.header.Get("Idempotency-Key") }

// answer has status 0 if none came.
type answer struct {
	status int
	header http.Header
	body   []byte
	err    error
}

func (a answer) ok() bool       { return a.status/100 == 2 }
func (a answer) replayed() bool { return a.header.Get("Idempotent-Replayed") == "true" }

// troubled reports an answer that says nothing about the rules, unless we asked for it.
func (a answer) troubled() bool {
	return a.err != nil || a.status >= 500 || a.status == http.StatusTooManyRequests || a.status == http.StatusRequestTimeout
}

func newBudget(n int64) *atomic.Int64 {
	budget := new(atomic.Int64)
	budget.Store(n)
	return budget
}

func (a *account) exchange(ctx context.Context, r request) answer {
	if a.budget.Add(-1) < 0 {
		return answer{err: errors.New("the run has sent as many requests as it announced")}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, bytes.NewReader(r.body))
	if err != nil {
		return answer{err: err}
	}
	req.Header = r.header.Clone()
	res, err := client.Do(req)
	if cause, ok := errors.AsType[*url.Error](err); ok {
		return answer{err: cause.Err}
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, 1<<20))
	if err != nil {
		return answer{err: err}
	}
	return answer{status: res.StatusCode, header: res.Header, body: body}
}

// describe words an answer for a terminal, without the secrets that a server may echo.
func (a *account) describe(got answer) string {
	text := string(got.body)
	if got.err != nil {
		text = got.err.Error()
	}
	for _, secret := range slices.AppendSeq([]string{a.APIKey, a.OtherAPIKey, a.ControlToken}, maps.Values(a.Headers)) {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	text = strings.TrimSpace(text)
	switch {
	case got.err != nil:
		return fmt.Sprintf("no answer (%.160q)", text)
	case got.replayed():
		return fmt.Sprintf("%d, marked as replayed: %#.160q", got.status, text)
	}
	return fmt.Sprintf("%d %#.160q", got.status, text)
}
