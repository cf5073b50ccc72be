package control

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"
)

// Entry is one line of a Space's journal: what happened, and why.
type Entry struct {
	Seq     int           `json:"seq"`
	Kind    string        `json:"kind"` // call, attempt, event, delivery, endpoint or control
	At      Time          `json:"at"`   // by the Space's clock
	RealAt  Time          `json:"real_at"`
	Message string        `json:"message"`
	Call    *Call         `json:"call,omitempty"`
	Attempt *AttemptTrace `json:"attempt,omitempty"`
	// Chaos is what chaos did: lost_answer, server_error, rate_limit, slow, duplicate or reorder.
	Chaos string `json:"chaos,omitempty"`
	Hint  *Hint  `json:"hint,omitempty"`
}

// Hint points out a likely mistake of the vendor's.
type Hint struct {
	Rule    string `json:"rule"` // of the contract, as xqconform explain knows it
	Message string `json:"message"`
	Earlier int    `json:"earlier,omitempty"` // the Seq of the entry that makes it a mistake
}

// Call is a vendor's call to the API.
type Call struct {
	Method         string `json:"method"`
	Path           string `json:"path"` // with its query
	Operation      string `json:"operation"`
	APIKey         string `json:"api_key"` // empty if the Space does not know it
	IdempotencyKey string `json:"idempotency_key"`
	// Disposition is first, replayed, guarded, reused, in_progress, not_stored, unkeyed or rejected.
	Disposition string  `json:"disposition"`
	Committed   bool    `json:"committed"` // whether this call changed the ledger
	Status      int     `json:"status"`
	Code        string  `json:"code,omitempty"`
	RetryAfter  string  `json:"retry_after,omitempty"`
	Body        string  `json:"body"`
	Answer      string  `json:"answer"`
	Clipped     bool    `json:"clipped"` // whether one of those two is only the start
	TookMS      float64 `json:"took_ms"`
	Fault       *Strike `json:"fault,omitempty"`
	// Earlier is the request that a reused key belongs to, while its answer is stored.
	Earlier *EarlierCall `json:"earlier,omitempty"`
}

// Strike is the fault that struck a Call.
type Strike struct {
	ID     string `json:"id"`
	Action string `json:"action"`
	When   string `json:"when"`
}

// EarlierCall is the request that first used a key.
type EarlierCall struct {
	Path           string `json:"path"`
	Body           string `json:"body"`
	OnlyFormatting bool   `json:"only_formatting"` // whether both bodies are the same JSON
}

// AttemptTrace is an Attempt as it went over the wire. Headers are lines of "Name: value".
type AttemptTrace struct {
	Attempt
	Number         int    `json:"number"`
	DeliveryID     string `json:"delivery_id"`
	DeliveryStatus string `json:"delivery_status"` // after this attempt
	NextAttemptAt  Time   `json:"next_attempt_at"`
	EndpointID     string `json:"endpoint_id"`
	URL            string `json:"url"`
	EventID        string `json:"event_id"`
	EventType      string `json:"event_type"`
	RequestHeaders string `json:"request_headers"`
	RequestBody    string `json:"request_body"`
	AnswerHeaders  string `json:"answer_headers"`
	AnswerBody     string `json:"answer_body"`
}

// JournalPage is part of a journal.
type JournalPage struct {
	Page[Entry]
	Newest    int `json:"newest"`    // the Seq of the journal's last entry
	Forgotten int `json:"forgotten"` // how many older entries had to make room
}

// JournalFilter selects entries by the fields that are not empty.
type JournalFilter struct {
	Kind        string
	Disposition string
	Mark        string // hint or chaos
	Search      string // part of a call's path or key, of an attempt's ids, or of another entry's message
}

func (f JournalFilter) query() url.Values {
	return query("kind", f.Kind, "disposition", f.Disposition, "mark", f.Mark, "search", f.Search)
}

// Journal lists the entries that the journal still has, oldest first.
func (s *Space) Journal(ctx context.Context, f JournalFilter) ([]Entry, error) {
	return all[Entry](ctx, s.client, s.path("/journal"), f.query())
}

// Entry finds a journal entry by its Seq.
func (s *Space) Entry(ctx context.Context, seq int) (Entry, error) {
	return call[Entry](ctx, s, http.MethodGet, "/journal/"+strconv.Itoa(seq), nil)
}

// Follow yields the entries after a Seq (0 for all), and then each new one as it is written.
// It ends with an error: that of ctx, or of a mock that has gone.
func (s *Space) Follow(ctx context.Context, after int, f JournalFilter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		q := f.query()
		q.Set("wait", "30s")
		q.Set("limit", "1000")
		for {
			q.Set("cursor", strconv.Itoa(after))
			page, err := call[JournalPage](ctx, s, http.MethodGet, "/journal?"+q.Encode(), nil)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, e := range page.Data {
				if after = e.Seq; !yield(e, nil) {
					return
				}
			}
		}
	}
}
