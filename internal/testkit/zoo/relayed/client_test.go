//go:build stores

package relayed

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

var api = &http.Client{Timeout: time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// redeem is a correct client, but for where the member's key comes from.
func (m member) redeem(in input) (any, error) {
	key, err := m.key(in.Action)
	if err != nil || !send(in, key) {
		return object{"outcome": "failed"}, nil //nolint:nilerr // The action failed, and the hook did not.
	}
	if m.sent != nil {
		_ = m.sent(in.Action, key) // the action has happened all the same
	}
	return object{"outcome": "succeeded"}, nil
}

func send(in input, key string) (succeeded bool) {
	body := must(json.Marshal(object{"amount": in.Amount, "reference": in.Action}))
	for attempt := 1; ; attempt++ {
		r := must(http.NewRequest(http.MethodPost, os.Getenv("XQ_BASE_URL")+"/v1/vouchers/"+url.PathEscape(in.Voucher)+"/redeem", bytes.NewReader(body)))
		r.Header = http.Header{"Authorization": {"Bearer " + os.Getenv("XQ_API_KEY")}, "Content-Type": {"application/json"}, "Idempotency-Key": {key}}
		wait := 50 * time.Millisecond << attempt
		if answer, err := api.Do(r); err == nil {
			text, err := io.ReadAll(answer.Body)
			answer.Body.Close()
			status, inProgress := answer.StatusCode, bytes.Contains(text, []byte("idempotency_request_in_progress"))
			if err == nil && status < 500 && status != http.StatusTooManyRequests && !inProgress {
				return status/100 == 2
			}
			seconds, _ := strconv.ParseUint(answer.Header.Get("Retry-After"), 10, 31)
			wait = max(wait, time.Duration(seconds)*time.Second)
		}
		if attempt == 4 || wait > 10*time.Second {
			return false
		}
		time.Sleep(wait)
	}
}

func lookUpOrMake(action string) (key string, err error) {
	if err = db.QueryRow(always, `SELECT key FROM actions WHERE id = $1`, action).Scan(&key); errors.Is(err, pgx.ErrNoRows) {
		return rand.Text(), nil
	}
	return key, err
}

func saveKey(action, key string) error {
	return exec(db, `INSERT INTO actions VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET key = $2`, action, key)
}
