// Package control is the client of the mock's control API, and the types that the API speaks in.
// It drives a mock that package mock has started, or an xqmock that runs elsewhere.
//
// A method that lists returns the whole list, oldest first.
package control

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/xquare/conformance/internal/certs"
)

// Client calls the control API of one mock. It is safe for concurrent use.
type Client struct {
	URL   string       // of the mock, such as http://127.0.0.1:4680
	Token string       // for a mock that asks for one
	HTTP  *http.Client // nil is http.DefaultClient
}

// Trust sets HTTP to a client that trusts the CAs in these PEM files, besides the system's.
// It is for a mock that serves HTTPS, and comes before the first call.
func (c *Client) Trust(caFiles ...string) error {
	config, err := certs.Trust(caFiles...)
	if err == nil {
		c.HTTP = &http.Client{Transport: &http.Transport{TLSClientConfig: config}}
	}
	return err
}

// Error is a refusal by the mock.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return fmt.Sprintf("%s (%d %s)", e.Message, e.Status, e.Code) }

// Page is part of a list. Next is the cursor of the part after it, or nil.
type Page[T any] struct {
	Data []T     `json:"data"`
	Next *string `json:"next"`
}

// Do calls a path under /_mock with a JSON body, and decodes the answer. Either may be nil.
// A refusal is an *Error.
func (c *Client) Do(ctx context.Context, method, path string, body, answer any) error {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+"/_mock"+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	client := c.HTTP
	if client == nil {
		client = http.DefaultClient
	}
	res, err := client.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	if err != nil {
		return err
	}
	if res.StatusCode >= http.StatusMultipleChoices {
		if bytes.Contains(data, []byte("HTTP request to an HTTPS server")) { // as net/http words it
			return fmt.Errorf("the server at %s speaks HTTPS; give its address with https://", c.URL)
		}
		var refusal struct{ Error Error }
		if json.Unmarshal(data, &refusal) != nil || refusal.Error.Code == "" {
			return fmt.Errorf("%s answered %s, and does not look like xqmock", c.URL, res.Status)
		}
		refusal.Error.Status = res.StatusCode
		return &refusal.Error
	}
	if answer != nil && json.Unmarshal(data, answer) != nil {
		return fmt.Errorf("%s answered %.60q, and does not look like xqmock", c.URL, data)
	}
	return nil
}

// caller is a Client, or one of its Spaces.
type caller interface {
	Do(ctx context.Context, method, path string, body, answer any) error
}

func call[T any](ctx context.Context, c caller, method, path string, body any) (answer T, err error) {
	err = c.Do(ctx, method, path, body, &answer)
	return answer, err
}

func list[T any](ctx context.Context, c caller, path string, query url.Values) ([]T, error) {
	return all(query, func() (Page[T], error) { return call[Page[T]](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil) })
}

// all follows a list to its end. It sets the query for each page before it fetches it.
func all[T any](query url.Values, fetch func() (Page[T], error)) (items []T, err error) {
	for query.Set("limit", "1000"); ; {
		page, err := fetch()
		if err != nil {
			return nil, err
		}
		if items = append(items, page.Data...); page.Next == nil {
			return items, nil
		}
		query.Set("cursor", *page.Next)
	}
}

func segment(value any) string { return url.PathEscape(fmt.Sprint(value)) }

// query takes names and values in turn, and leaves out the empty values.
func query(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return values
}
