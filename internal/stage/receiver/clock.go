package receiver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
)

// vendorClock is where the clock hook has put the vendor.
type vendorClock struct {
	shift atomic.Int64 // nanoseconds from real time
	// signReal is set for a vendor that checks signatures by the real time, whatever its own clock says.
	signReal atomic.Bool
	wasSet   atomic.Bool
}

func (c *vendorClock) offset() time.Duration { return time.Duration(c.shift.Load()) }

func (c *vendorClock) signingTime() time.Time {
	if c.signReal.Load() {
		return time.Now()
	}
	return time.Now().Add(c.offset())
}

// Has reports whether the vendor gave a hook.
func (l *Lane) Has(hook string) bool { return l.side.has(hook) }

type clockAnswer struct {
	Now       instant `json:"now"`
	StoreAged bool    `json:"store_aged"`
}

// instant is a time in a hook's answer: RFC 3339, or seconds or milliseconds since 1970.
type instant struct{ time.Time }

func (t *instant) UnmarshalJSON(data []byte) error {
	var seconds *float64
	if json.Unmarshal(data, &seconds) == nil && seconds != nil {
		// As seconds, so large a number would lie beyond the year 5000.
		if t.Time = time.Unix(int64(*seconds), 0); *seconds > 1e11 {
			t.Time = time.UnixMilli(int64(*seconds))
		}
		return nil
	}
	if t.Time.UnmarshalJSON(data) != nil {
		return errors.New("a time must be in RFC 3339 with its zone, such as 2030-01-02T15:04:05Z")
	}
	return nil
}

// skew is how far a vendor's clock may be from where it should be.
const skew = 2 * time.Minute

func (s *Side) setClock(ctx context.Context, offset time.Duration) (history.Entry, clockAnswer, error) {
	s.wasSet.Store(true)
	var answer clockAnswer
	call := hooks.Call{Name: "clock", Hook: s.config.Hooks["clock"], Input: map[string]any{"offset_seconds": int64(offset.Seconds())}}
	entry, err := s.stage.AskHook(ctx, call, &answer)
	return entry, answer, err
}

func (a clockAnswer) shows(offset time.Duration) bool {
	return (time.Until(a.Now.Time) - offset).Abs() < skew
}

func (s *Side) resetClock(ctx context.Context) error {
	if !s.wasSet.Load() {
		return nil
	}
	_, _, err := s.setClock(ctx, 0)
	s.shift.Store(0)
	s.wasSet.Store(false)
	return err
}

// MoveClock puts the vendor's clock that far ahead of the real time, and finds how deliveries must
// then be signed. Unless the clock moved, the gap is set; it is also set, with moved, if ids did not age with it.
func (l *Lane) MoveClock(offset time.Duration) (moved bool, gap *history.Gap) {
	s := l.side
	offset = offset.Truncate(time.Second)
	entry, answer, err := s.setClock(l.Context(), offset)
	l.Record(entry)
	l.must(err)
	if !answer.shows(offset) {
		return false, l.clockBack(fmt.Sprintf("The clock hook was asked to move %s ahead, but the now that it answered did not.", offset))
	}
	s.shift.Store(int64(offset))
	if !l.signsWell() {
		if s.signReal.Store(!s.signReal.Load()); !l.signsWell() {
			return false, l.clockBack("With its clock moved, the endpoint processed no fresh event, whether signed with the shifted or the real time.")
		}
	}
	l.Record(history.Entry{Mark: &history.Mark{
		Kind: history.ClockMoved, Seconds: int64(offset.Seconds()), Text: fmt.Sprintf("The vendor's clock is %s ahead.", offset),
	}})
	if !answer.StoreAged {
		return true, &history.Gap{Reason: "The clock moved, but its hook does not say that the store of ids aged with it (store_aged).", Hook: "retention"}
	}
	return true, nil
}

func (l *Lane) clockBack(reason string) *history.Gap {
	l.must(l.side.resetClock(l.Context()))
	return &history.Gap{Reason: reason, Hook: "clock"}
}

// signsWell reports whether a fresh event, which no rule judges, takes effect.
func (l *Lane) signsWell() (shown bool) {
	s := l.side
	l.must(s.aside(l.Context(), func(aside *Lane) {
		if p := aside.probe(); !p.refused {
			aside.must(s.follow(aside.Context(), p.Subject, s.config.Settle+s.grace(), p.moved))
			shown = p.moved()
		}
	}))
	return shown
}

// AskRetention records when the retention hook says that processed events' ids expire. It asks about
// those that add to a total, if any do: a status that converges needs no id.
func (l *Lane) AskRetention(deliveries ...*Delivery) {
	if counted := slices.DeleteFunc(slices.Clone(deliveries), func(d *Delivery) bool { return !d.counts }); len(counted) > 0 {
		deliveries = counted
	}
	l.must(l.side.drain(l.Context()))
	l.All(deliveries, l.askRetention)
}

func (l *Lane) askRetention(d *Delivery) {
	if d.accepted.IsZero() {
		return
	}
	var answer struct {
		ExpiresAt json.RawMessage `json:"expires_at"`
	}
	call := hooks.Call{Name: "retention", Hook: l.side.config.Hooks["retention"], Input: map[string]any{"event_id": d.event.ID, "delivery_id": d.id}}
	entry, err := l.Stage.AskHook(l.Context(), call, &answer)
	entry.Subject = d.Subject.ID
	l.Record(entry)
	l.must(err)
	var expires instant
	if json.Unmarshal(answer.ExpiresAt, &expires) != nil {
		result := hooks.Result{Name: call.Name, Input: entry.Hook.Input, Output: entry.Hook.Output}
		l.Break(result.Broken(errors.New(`must answer "expires_at": null, or a time in RFC 3339 such as 2030-01-02T15:04:05Z`)))
	}
	mark := history.Mark{Kind: history.NeverExpires, Text: "The retention hook says that the id never expires."}
	if !expires.IsZero() {
		life := expires.Sub(d.accepted).Round(time.Second)
		mark = history.Mark{Kind: history.Expires, Seconds: int64(life.Seconds()), Text: fmt.Sprintf("The retention hook says that the id is kept for %s.", life)}
	}
	l.Record(history.Entry{Subject: d.Subject.ID, Mark: &mark})
}

// Idle waits for a settle, in which a vendor's periodic jobs get to run.
func (l *Lane) Idle() { l.Sleep(l.side.config.Settle) }
