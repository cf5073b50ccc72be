package till

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"time"
)

// Hooks serves xqconform's endpoint hooks under /test/. They can break the books and ask for no
// credentials, so production must not mount them.
func Hooks(b *Books) http.Handler {
	mux := http.NewServeMux()
	for name, hook := range map[string]func(hookInput) (any, error){
		"observe": b.observe, "outage": b.outage, "clock": b.moveClock, "retention": b.expiry,
	} {
		mux.HandleFunc("POST /test/"+name, func(w http.ResponseWriter, r *http.Request) {
			var in hookInput
			if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			out, err := hook(in)
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(out)
		})
	}
	return mux
}

type hookInput struct {
	VoucherCode   string `json:"voucher_code"`
	SponsorID     string `json:"sponsor_id"`
	State         string `json:"state"`
	OffsetSeconds int64  `json:"offset_seconds"`
	EventID       string `json:"event_id"`
}

func (b *Books) observe(in hookInput) (any, error) {
	var out struct {
		Redeemed int64   `json:"redeemed"`
		Status   *string `json:"status"`
		Effects  int64   `json:"effects"`
	}
	err := b.db.QueryRow(`SELECT
		(SELECT coalesce(sum(amount), 0) FROM redemptions WHERE subject = ?1),
		(SELECT status FROM vouchers WHERE code = ?1),
		(SELECT count(*) FROM notices WHERE subject = ?1)`,
		cmp.Or(in.SponsorID, in.VoucherCode)).Scan(&out.Redeemed, &out.Status, &out.Effects)
	return out, err
}

// outage fails the last write of every event, from inside the database, so that the code under
// test is the production code. The trigger is temporary: it cannot outlive this process.
func (b *Books) outage(in hookInput) (any, error) {
	statement := `DROP TRIGGER IF EXISTS temp.outage`
	if in.State == "on" {
		statement = `CREATE TEMP TRIGGER IF NOT EXISTS outage BEFORE INSERT ON notices BEGIN SELECT raise(ABORT, 'outage'); END`
	}
	_, err := b.db.Exec(statement)
	return struct{}{}, err
}

// moveClock also runs the sweep that would have run meanwhile, which is what store_aged promises.
func (b *Books) moveClock(in hookInput) (any, error) {
	b.offset.Store(in.OffsetSeconds * int64(time.Second))
	return map[string]any{"now": b.now().UTC(), "store_aged": true}, b.sweep()
}

func (b *Books) expiry(in hookInput) (any, error) {
	var at int64
	err := b.db.QueryRow(`SELECT expires_at FROM processed WHERE event_id = ?`, in.EventID).Scan(&at)
	if errors.Is(err, sql.ErrNoRows) {
		at, err = b.now().UnixNano(), nil // not remembered now; null would mean for ever
	}
	return map[string]any{"expires_at": time.Unix(0, at).UTC()}, err
}
