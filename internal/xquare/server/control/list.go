package control

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/xquare/conformance/internal/xquare/engine"
	doc "github.com/xquare/conformance/mock/control"
)

const defaultLimit, maxLimit = 100, 1000

func (r *request) page() (p engine.Page, err error) {
	query := r.query
	p.Limit = defaultLimit
	if limit := query.Get("limit"); limit != "" {
		if p.Limit, err = strconv.Atoi(limit); err != nil || p.Limit < 1 {
			return p, invalid("The limit is a whole number from 1 up, not %.40q.", limit)
		}
	}
	if cursor := query.Get("cursor"); cursor != "" {
		if p.Cursor, err = strconv.Atoi(cursor); err != nil || p.Cursor < 0 {
			return p, invalid(`The cursor is the "next" of an earlier answer, not %.40q.`, cursor)
		}
	}
	p.Limit, p.Newest = min(p.Limit, maxLimit), query.Get("order") == "newest"
	return p, nil
}

// list returns the page that the request asks for.
func list[T, D any](r *request, fetch func(engine.Page) engine.List[T], document func(T) D) (doc.Page[D], error) {
	p, err := r.page()
	if err != nil {
		return doc.Page[D]{}, err
	}
	return pageOf(fetch(p), document), nil
}

func stream[D any](page doc.Page[D]) streamed {
	return func(w io.Writer) {
		encoder := json.NewEncoder(w)
		_, _ = io.WriteString(w, `{"data":[`)
		for i, item := range page.Data {
			if i > 0 {
				_, _ = io.WriteString(w, ",")
			}
			_ = encoder.Encode(item)
		}
		next, _ := json.Marshal(page.Next)
		_, _ = fmt.Fprintf(w, `],"next":%s}`+"\n", next)
	}
}

// streamed is JSON that is written item by item, since a page of events can be a gigabyte.
type streamed func(io.Writer)

func pageOf[T, D any](l engine.List[T], document func(T) D) doc.Page[D] {
	page := doc.Page[D]{Data: each(l.Items, document)}
	if l.Next != 0 {
		page.Next = new(strconv.Itoa(l.Next))
	}
	return page
}

// each never returns nil, so that an empty list is [] in JSON.
func each[T, D any](items []T, document func(T) D) []D {
	documents := make([]D, len(items))
	for i, item := range items {
		documents[i] = document(item)
	}
	return documents
}
