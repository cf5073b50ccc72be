package receiver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/xquare/conformance/internal/books"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
	"github.com/xquare/conformance/internal/stage"
)

// sight is the last look at a subject's books.
type sight struct {
	history.Observation
	began, ended time.Time
	result       hooks.Result
	changes      int
	// rightAt is how many events the subject had when its books were last seen right.
	rightAt int
}

// look reads a subject's books. The error means a broken hook; a failure that an outage, a restart or
// a dead service excuses is only noted in the sight.
func (s *Side) look(ctx context.Context, subject *Subject) (sight, error) {
	var first time.Time
	for tries := 1; ; tries++ {
		seen, err := s.lookOnce(ctx, subject)
		if err == nil || ctx.Err() != nil {
			return seen, ctx.Err()
		}
		if tries == 1 {
			first = seen.began
		}
		failure, _ := errors.AsType[*hooks.Error](err)
		// Nonsense from a hook that says it succeeded will not clear up, and nor will a hook that hangs.
		hopeless := seen.result.OK() || failure.Kind == hooks.Flood || failure.Kind == hooks.Timeout
		busy := seen.result.Status == http.StatusTooManyRequests || seen.result.Status == http.StatusServiceUnavailable
		switch {
		case s.pace.dead.Load(), s.shaken.Load() && (seen.result.Status != http.StatusTooManyRequests || time.Since(first) > s.config.Recovery):
			return seen, nil
		case seen.began.Before(s.steadyAt.get()), busy && time.Since(first) < 2*s.config.Recovery, !hopeless && tries < 3:
			sleep(ctx, min(50*time.Millisecond<<min(tries, 5), s.config.Recovery))
		case !s.stage.EndpointService.Up(ctx), failure.Kind == hooks.Timeout && (s.stalled.Load() || s.pace.silence.Load() > 0):
			return seen, nil
		default:
			return seen, err
		}
	}
}

func (s *Side) lookOnce(ctx context.Context, subject *Subject) (sight, error) {
	select {
	case s.looks <- struct{}{}:
		defer func() { <-s.looks }()
	case <-ctx.Done():
		return sight{}, ctx.Err()
	}
	call := hooks.Call{Name: "observe", Hook: s.config.Hooks["observe"], Input: map[string]any{"voucher_code": subject.ID}}
	if subject.sponsor {
		call.Input = map[string]any{"sponsor_id": subject.ID}
	}
	if s.shaken.Load() {
		// A database that is down may answer nothing at all.
		call.Timeout = max(s.config.Settle, 5*time.Second)
	}
	if s.pace.dead.Load() {
		call.Timeout = time.Millisecond
	}
	seen := sight{began: time.Now()}
	result, err := s.stage.RunHook(ctx, call)
	if err == nil {
		seen.result = result
		seen.Books, err = s.readBooks(result, subject.sponsor)
	}
	seen.ended = time.Now()
	if failure, failed := errors.AsType[*hooks.Error](err); failed {
		seen.Error = stage.Clip(failure.Brief(), 300)
	}
	s.compare(subject, seen)
	return seen, err
}

func (s *Side) readBooks(result hooks.Result, sponsor bool) (held history.Books, err error) {
	var fields map[string]json.RawMessage
	if err := result.Decode(&fields); err != nil {
		return held, err
	}
	for name, into := range map[string]*int64{books.Redeemed: &held.Redeemed, books.Effects: &held.Effects} {
		if !s.keeps.Has(name) {
			continue
		}
		// A database's sum may come as null, as text, or with decimals that are all zero.
		number := json.Number("0")
		err := json.Unmarshal(fields[name], &number)
		value, _ := number.Float64()
		if err != nil || value != math.Trunc(value) || math.Abs(value) >= 1<<53 {
			return held, result.Broken(fmt.Errorf("must answer %q as a whole number (amounts are in minor units), or endpoint.keeps must leave it out", name))
		}
		*into = int64(value)
	}
	if raw := fields[books.Status]; raw != nil && s.keeps.Has(books.Status) && !sponsor {
		if json.Unmarshal(raw, &held.Status) != nil {
			return held, result.Broken(errors.New(`must answer "status" as text or null`))
		}
		if status, known := s.stage.Profile.Status(held.Status); known {
			held.Status = string(status)
		}
		held.Status = stage.Clip(held.Status, 60)
	}
	if raw := string(fields["instance"]); raw != "" && raw != "null" {
		if _, known := s.instances.LoadOrStore(raw, true); !known {
			s.instanceCount.Add(1)
		}
	}
	return held, nil
}

// compare keeps the sight, and counts a change in it as progress.
func (s *Side) compare(subject *Subject, seen sight) {
	subject.mu.Lock()
	defer subject.mu.Unlock()
	before := subject.sight
	seen.changes = before.changes
	if seen.Error != "" {
		seen.Books = before.Books
	}
	// Books that never stop changing are not progress.
	if seen.Books != before.Books && seen.changes <= len(subject.events) {
		seen.changes++
		s.moved.set(seen.ended)
	}
	diff := s.keeps.After(subject.events).Compare(seen.Books)
	if seen.rightAt = before.rightAt; diff.Right() {
		seen.rightAt = len(subject.events)
	} else if diff.Excess || seen.rightAt == len(subject.events) && seen.rightAt > 0 {
		s.slipped.Store(true)
	}
	subject.sight = seen
}

// diff compares the last sight with what is due. A failed look counts as behind.
func (s *Subject) diff() books.Diff {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sight.Error != "" || s.sight.began.IsZero() {
		return books.Diff{Missing: true}
	}
	return s.lane.side.keeps.After(s.events).Compare(s.sight.Books)
}

// behind reports books that are worth waiting for.
func (s *Subject) behind() bool {
	diff := s.diff()
	s.mu.Lock()
	defer s.mu.Unlock()
	return diff.Behind() && !s.refused
}

// Wrong reports books that were wrong at the last look, though every event had been accepted.
func (s *Subject) Wrong() bool {
	diff := s.diff()
	s.mu.Lock()
	defer s.mu.Unlock()
	return !diff.Right() && !s.refused && s.sight.Error == ""
}

func (s *Subject) lastSight() sight {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sight
}

// record puts the last sight in the subject's history.
func (s *Subject) record(mark func(*history.Observation)) {
	seen := s.lastSight()
	if mark != nil {
		mark(&seen.Observation)
	}
	l := s.lane
	l.Record(history.Entry{At: l.Stage.Instant(seen.began), Until: l.Stage.Instant(seen.ended), Subject: s.ID, Observation: &seen.Observation})
}
