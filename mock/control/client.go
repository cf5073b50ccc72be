// Package control is the client of the mock's control API, and the types that the API speaks in.
// It drives a mock that package mock has started, or an xqmock that runs elsewhere.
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
)

// Client calls the control API of one mock. It is safe for concurrent use.
type Client struct {
	URL   string       // of the mock, such as http://127.0.0.1:4680
	Token string       // for a mock that asks for one
	HTTP  *http.Client // nil is http.DefaultClient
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

type object = map[string]any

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

func call[T any](ctx context.Context, s *Space, method, path string, body any) (answer T, err error) {
	err = s.client.Do(ctx, method, s.path(path), body, &answer)
	return answer, err
}

// all follows a list to its end.
func all[T any](ctx context.Context, c *Client, path string, query url.Values) (items []T, err error) {
	for query.Set("limit", "1000"); ; {
		var page Page[T]
		if err := c.Do(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &page); err != nil {
			return nil, err
		}
		if items = append(items, page.Data...); page.Next == nil {
			return items, nil
		}
		query.Set("cursor", *page.Next)
	}
}

// Info describes a running mock.
type Info struct {
	Version     string       `json:"version"`
	Profile     string       `json:"profile"`
	Provisional bool         `json:"provisional"`
	Operations  []Operation  `json:"operations"`
	EventTypes  []string     `json:"event_types"` // those that the profile delivers, by their built-in names
	Assumptions []Assumption `json:"assumptions"`
}

// Operation is one route of the vendor API.
type Operation struct {
	ID     string `json:"id"`
	Method string `json:"method"`
	Path   string `json:"path"`
}

// Assumption is how the mock settles a point that XQUARE's contract leaves open.
type Assumption struct {
	Topic string `json:"topic"`
	Value string `json:"value"`
}

// Info asks the mock what it serves.
func (c *Client) Info(ctx context.Context) (info Info, err error) {
	err = c.Do(ctx, http.MethodGet, "/info", nil, &info)
	return info, err
}
