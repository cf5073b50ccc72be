//go:build stores

package relayed

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/redis/go-redis/v9"
)

// The literal and the bound value that no report may show.
const (
	literal = "a-literal-of-the-vendor"
	bound   = "a-bound-value-of-the-vendor"
)

const schema = `
CREATE TABLE seen (id text PRIMARY KEY, done boolean NOT NULL DEFAULT true, owner text, until timestamptz);
CREATE TABLE books (code text PRIMARY KEY, redeemed bigint, status text, as_of timestamptz, note text);
CREATE TABLE inbox (id text PRIMARY KEY, body bytea, done boolean NOT NULL DEFAULT false, place serial);
CREATE INDEX ON inbox (place) WHERE NOT done;
CREATE TABLE redemptions (id text PRIMARY KEY, code text, amount bigint);
CREATE INDEX ON redemptions (code);
CREATE TABLE actions (id text PRIMARY KEY, key text)`

// lease is well within the members' recovery.
const lease = 500 * time.Millisecond

// session is a pool, a connection or a transaction.
type session interface {
	Exec(context.Context, string, ...any) (pgconn.CommandTag, error)
	QueryRow(context.Context, string, ...any) pgx.Row
}

// changes runs a statement, and reports whether it found a row.
func changes(s session, statement string, args ...any) (bool, error) {
	tag, err := s.Exec(always, statement, args...)
	return tag.RowsAffected() > 0, err
}

func exec(s session, statement string, args ...any) error {
	_, err := changes(s, statement, args...)
	return err
}

func inTransaction(work func(session) error) error {
	return pgx.BeginFunc(always, db, func(tx pgx.Tx) error { return work(tx) })
}

const (
	intoBooks = `INSERT INTO books AS b SELECT $1, $2::bigint, $3, $4::timestamptz, '` + literal + `' || $5 `
	addToRow  = ` ON CONFLICT (code) DO UPDATE SET redeemed = b.redeemed + $2, status = CASE WHEN $4 > b.as_of THEN $3 ELSE b.status END, as_of = greatest(b.as_of, $4)`
)

func (e event) row() []any { return []any{e.code(), e.amount(), e.status(), e.CreatedAt, bound} }

// book gives an event its effect, each time that it is called.
func book(s session, e event) error { return exec(s, intoBooks+addToRow, e.row()...) }

func claim(s session, id string) (fresh bool, err error) {
	return changes(s, `INSERT INTO seen (id) VALUES ($1) ON CONFLICT DO NOTHING`, id)
}

func isSeen(s session, id string) (bool, error) {
	return changes(s, `SELECT FROM seen WHERE id = $1 AND done`, id)
}

// claimThenBook is right inside a transaction.
func claimThenBook(s session, id string, e event) error {
	if fresh, err := claim(s, id); !fresh {
		return err
	}
	return book(s, e)
}

// once is the textbook receiver.
func once(e event) error {
	return inTransaction(func(tx session) error { return claimThenBook(tx, e.ID, e) })
}

// checkThenBook is right only while something else keeps copies apart.
func checkThenBook(s session, id string, e event) error {
	if seen, err := isSeen(s, id); seen || err != nil {
		return err
	}
	return inTransaction(func(tx session) error {
		_, err := claim(tx, id)
		return errors.Join(err, book(tx, e))
	})
}

func hashed(id string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(id))) }

// leased claims the event for a while, and has finish complete it under the claim's owner.
func leased(finish func(tx session, owner string, e event) error) handler {
	return func(e event) error {
		owner := rand.Text()
		mine, err := changes(db, `INSERT INTO seen AS s VALUES ($1, false, $2, now() + $3::interval)
			ON CONFLICT (id) DO UPDATE SET owner = $2, until = excluded.until WHERE NOT s.done AND s.until < now()`, e.ID, owner, lease)
		if mine {
			return inTransaction(func(tx session) error { return finish(tx, owner, e) })
		}
		if seen, _ := isSeen(db, e.ID); seen {
			return nil
		}
		return errors.Join(err, errBusy)
	}
}

// locked does the work under a Redis lock that lapses, and answers ifHeld to a copy that finds it taken.
func locked(ifHeld error, work handler) handler {
	return func(e event) error {
		free, err := rdb.SetNX(always, prefix+"lock:"+e.ID, 1, lease).Result()
		if err != nil {
			return err
		} else if !free {
			return ifHeld
		}
		defer rdb.Del(always, prefix+"lock:"+e.ID)
		return work(e)
	}
}

// readThenWrite books in two steps. Each argument of write is as the books were read.
func readThenWrite(tx session, e event, write func(redeemed int64, newer bool) error) error {
	if fresh, err := claim(tx, e.ID); !fresh {
		return err
	}
	var redeemed int64
	var asOf time.Time
	err := tx.QueryRow(always, `SELECT redeemed, as_of FROM books WHERE code = $1`, e.code()).Scan(&redeemed, &asOf)
	if errors.Is(err, pgx.ErrNoRows) {
		return book(tx, e)
	} else if err != nil {
		return err
	}
	return write(redeemed, e.CreatedAt.After(asOf))
}

func setStatus(s session, e event, condition string) error {
	return exec(s, `UPDATE books SET status = $2, as_of = $3 WHERE code = $1`+condition, e.code(), e.status(), e.CreatedAt)
}

// setTotal is right only in a serializable transaction.
func setTotal(tx session, e event) error {
	return readThenWrite(tx, e, func(redeemed int64, _ bool) error {
		return errors.Join(exec(tx, `UPDATE books SET redeemed = $2 WHERE code = $1`, e.code(), redeemed+e.amount()), setStatus(tx, e, ` AND as_of < $3`))
	})
}

// refresh copies a voucher from the API, unless the books hold a newer state. Their note is when they changed.
func refresh(code string) error {
	r := must(http.NewRequest(http.MethodGet, os.Getenv("XQ_BASE_URL")+"/v1/vouchers/"+url.PathEscape(code), nil))
	r.Header.Set("Authorization", "Bearer "+os.Getenv("XQ_API_KEY"))
	answer, err := lookUps.Do(r)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	var v struct {
		Amount, Balance int64
		Status          string
		UpdatedAt       time.Time `json:"updated_at"`
	}
	if err := json.NewDecoder(answer.Body).Decode(&v); err != nil || answer.StatusCode != http.StatusOK {
		return errors.Join(err, errors.New(answer.Status))
	}
	return exec(db, `INSERT INTO books AS b VALUES ($1, $2, $3, $4, now()) ON CONFLICT (code)
		DO UPDATE SET redeemed = $2, status = $3, as_of = $4, note = now() WHERE b.as_of < $4`, code, v.Amount-v.Balance, v.Status, v.UpdatedAt)
}

var lookUps = &http.Client{Timeout: time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 32}}

func toInbox(e event) error {
	return exec(db, `INSERT INTO inbox (id, body) VALUES ($1, $2) ON CONFLICT DO NOTHING`, e.ID, e.body)
}

func toQueue(e event) error { return rdb.LPush(always, prefix+"queue", e.body).Err() }

// fromQueue leaves the job on the queue until it is done, so each worker may get the same one.
func fromQueue(work handler) func() error {
	return func() error {
		body, err := rdb.BLMove(always, prefix+"queue", prefix+"queue", "RIGHT", "LEFT", time.Second).Bytes()
		if err == nil {
			err = work(parse(body))
		}
		if err != nil {
			return err
		}
		return rdb.LRem(always, prefix+"queue", 1, body).Err()
	}
}

var bookOnce = redis.NewScript(`
if not redis.call('SET', KEYS[1], 1, 'NX', 'EX', ARGV[4]) then return 0 end
redis.call('HINCRBY', KEYS[2], 'redeemed', ARGV[1])
if tonumber(ARGV[3]) > tonumber(redis.call('HGET', KEYS[2], 'as_of') or 0) then
  redis.call('HSET', KEYS[2], 'status', ARGV[2], 'as_of', ARGV[3])
end
return 1`)

// inScript keeps the id, for that long, and the books in Redis alone.
func inScript(key func(id string) string, life time.Duration) handler {
	return func(e event) error {
		keys := []string{prefix + "seen:" + key(e.ID), prefix + "books:" + e.code()}
		return bookOnce.Run(always, rdb, keys, e.amount(), e.status(), e.CreatedAt.UnixMilli(), int(life.Seconds())).Err()
	}
}

func plain(id string) string { return id }

func observe(in input) (any, error) {
	if db != nil {
		var redeemed *int64
		var status *string
		err := db.QueryRow(always, `SELECT max(redeemed), max(status) FROM books WHERE code = $1`, in.Voucher).Scan(&redeemed, &status)
		return object{"redeemed": redeemed, "status": status}, err
	}
	held, err := rdb.HMGet(always, prefix+"books:"+in.Voucher, "redeemed", "status").Result()
	if err != nil {
		return nil, err
	}
	return object{"redeemed": held[0], "status": held[1]}, nil
}
