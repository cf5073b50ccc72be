//go:build stores

package relayed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// The stores of a member's process. Its Redis keys begin with prefix, since members share a server.
var (
	db     *pgxpool.Pool
	aside  *pgxpool.Pool // for a write beside an open transaction
	rdb    *redis.Client
	prefix = os.Getenv("ZOO_PREFIX")
)

// always is the context of work that no hang-up cancels.
var always = context.Background()

type event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Data      struct {
		Voucher    struct{ Code, Status string }
		Redemption struct{ Amount int64 }
	}

	body    []byte
	request context.Context
}

func (e event) code() string   { return e.Data.Voucher.Code }
func (e event) status() string { return e.Data.Voucher.Status }
func (e event) amount() int64  { return e.Data.Redemption.Amount }

func parse(body []byte) (e event) {
	_ = json.Unmarshal(body, &e) // an event of an unknown type may look like anything
	e.body = body
	return e
}

// handler is answered 200 for nil, and else 503.
type handler func(event) error

var errBusy = errors.New("another request holds the event")

func (m member) serve() {
	if url := os.Getenv("DATABASE_URL"); url != "" {
		if m.bypasses {
			url = os.Getenv("ZOO_DIRECT_URL")
		}
		config := must(pgxpool.ParseConfig(url))
		config.MaxConns = 8
		db, aside = must(pgxpool.NewWithConfig(always, config)), must(pgxpool.New(always, url))
	}
	if url := os.Getenv("REDIS_URL"); url != "" {
		rdb = redis.NewClient(must(redis.ParseURL(strings.Replace(url, "tcp:", "redis:", 1))))
	}
	for range m.workers {
		go func() {
			for {
				if m.work() != nil {
					time.Sleep(20 * time.Millisecond)
				}
			}
		}()
	}
	verifier := must(standardwebhooks.NewWebhook(os.Getenv("XQ_WEBHOOK_SECRET")))
	http.HandleFunc("POST /webhooks", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part of it fails the signature
		e := parse(body)
		switch e.request = r.Context(); {
		case verifier.Verify(body, r.Header) != nil:
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.HasPrefix(e.Type, "voucher.") || !strings.Contains("issued redeemed suspended reactivated voided", e.Type[len("voucher."):]):
		case m.handle(e) != nil:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	http.HandleFunc("POST /observe", hook(observe))
	http.HandleFunc("POST /retention", hook(func(input) (any, error) { return object{"expires_at": nil}, nil }))
	http.HandleFunc("POST /outage", hook(func(in input) (any, error) {
		change := map[string]string{"on": "ADD CONSTRAINT outage CHECK (false) NOT VALID", "off": "DROP CONSTRAINT IF EXISTS outage"}[in.State]
		return object{}, exec(db, "ALTER TABLE seen "+change)
	}))
	http.HandleFunc("POST /redeem", hook(m.redeem))
	// As an outbox, the client holds each action until the next advance.
	var advances atomic.Int64
	var queued sync.Map
	http.HandleFunc("POST /queue", hook(func(in input) (any, error) {
		if since, _ := queued.LoadOrStore(in.Action, advances.Load()); since == advances.Load() {
			return object{"outcome": "pending"}, nil
		}
		return m.redeem(in)
	}))
	http.HandleFunc("POST /advance", hook(func(input) (any, error) {
		defer advances.Add(1)
		return object{}, exec(db, "UPDATE inbox SET done = false")
	}))
	http.HandleFunc("POST /clock", hook(func(in input) (any, error) {
		return object{"now": time.Now().Add(time.Duration(in.Offset) * time.Second)}, nil // no member's key has a date in it
	}))
	port := os.Getenv("XQ_PORT")
	if m.key != nil {
		port = os.Getenv("XQ_CLIENT_PORT")
	}
	check(http.ListenAndServe("127.0.0.1:"+port, nil))
}

type object = map[string]any

// input holds the inputs of every hook.
type input struct {
	Action  string `json:"action_id"`
	Voucher string `json:"voucher_code"`
	State   string `json:"state"`
	Amount  int64  `json:"amount"`
	Offset  int64  `json:"offset_seconds"`
}

func hook(answer func(input) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in input
		var out any
		err := json.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			out, err = answer(in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(out)
	}
}

func check(err error) {
	if err != nil {
		panic(fmt.Sprint("zoo: ", err))
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
