package zoo

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/testkit/zoo/store"
)

// keyedOn takes events that agree in these values for copies of each other.
func keyedOn(values func(*delivery) []any) func(*receiver) {
	return func(r *receiver) { r.key = func(d *delivery) string { return fmt.Sprintln(values(d)...) } }
}

func distinctFaults() []Member {
	const rule = "endpoint.distinct"
	return []Member{{
		Name: "keyed-on-voucher", Breaks: rule, settings: settings{events: []string{redeemed}, keeps: []string{"redeemed"}},
		Story:    "Subscribes to redemptions, and takes the voucher's code for the id.",
		endpoint: keyedOn(func(d *delivery) []any { return []any{d.subject()} }),
	}, {
		Name: "keyed-on-voucher-and-type", Breaks: rule,
		Story:    "Allows each voucher one event of each type.",
		endpoint: keyedOn(func(d *delivery) []any { return []any{d.subject(), d.Type} }),
	}, {
		Name: "keyed-on-amount", Breaks: rule,
		Story: "Takes a redemption with the same voucher, amount and reference for a copy.",
		endpoint: keyedOn(func(d *delivery) []any {
			if d.amount() == 0 {
				return []any{d.ID}
			}
			return []any{d.subject(), d.amount(), d.Data.Redemption.Reference}
		}),
	}, {
		Name: "keyed-on-reference", Breaks: rule,
		Story: "Has a unique index on the reference, though one receipt can be paid with two vouchers.",
		endpoint: keyedOn(func(d *delivery) []any {
			if d.Data.Redemption.Reference == "" {
				return []any{d.ID}
			}
			return []any{d.Data.Redemption.Reference}
		}),
	}, {
		Name: "keyed-on-created-at", Breaks: rule,
		Story:    "Takes type and created_at for the id, though two vouchers can change at one instant.",
		endpoint: keyedOn(func(d *delivery) []any { return []any{d.Type, d.CreatedAt} }),
	}, {
		Name: "keyed-on-object-and-type", Breaks: rule,
		Story:    "Takes the type and the object's id for the event's, so a second suspension is a copy of the first.",
		endpoint: keyedOn(func(d *delivery) []any { return []any{d.Type, d.subject(), d.Data.Redemption.ID} }),
	}, {
		Name: "keyed-on-sponsor", Breaks: rule, settings: settings{sponsors: true},
		Story: "Takes the sponsor's id in a sponsor event for the id of the event.",
		endpoint: keyedOn(func(d *delivery) []any {
			if d.Type == sponsorRedeemed {
				return []any{d.subject()}
			}
			return []any{d.ID}
		}),
	}, {
		Name: "debounces-voucher", Breaks: rule,
		Story: "Takes a redemption that comes within 50 ms of the voucher's last for a double send.",
		endpoint: func(r *receiver) {
			var latest sync.Map
			r.answerIf(http.StatusOK, func(d *delivery) bool {
				before, known := latest.Swap(d.subject()+d.Type, time.Now())
				return known && d.Type == redeemed && time.Since(before.(time.Time)) < 50*time.Millisecond
			})
		},
	}, {
		Name: "siblings-race", Breaks: rule,
		Story: "Reads the voucher's row, changes it in memory and writes it back, with no lock on the row.",
		endpoint: func(r *receiver) {
			r.handle = func(d *delivery) int {
				row := accounts.Read(r.db, d.subject())
				row.apply(d.event)
				roundTrip()
				return statusOf(r.db.Try(func(tx *store.Tx) error {
					if r.knows(tx, d.ID) {
						return nil
					}
					processed.Put(tx, d.ID, r.now())
					return update(tx, d.subject(), func(a *account) { *a = row })
				}))
			}
		},
	}, {
		Name: "busy-voucher-skipped", Breaks: rule,
		Story:    "Finds the voucher locked, concludes that a copy is at work, and answers 200.",
		endpoint: func(r *receiver) { r.whenBusy(bySubject, http.StatusOK) },
	}}
}
