package stage

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
	"github.com/xquare/conformance/internal/server/api"
)

// VoucherSpec describes a voucher that a lane needs.
type VoucherSpec struct {
	Amount int64
	Label  string
	// Age dates it that long before the real time, or after it if negative.
	Age time.Duration
}

// issuing dates the vouchers that prepare hooks issue. Such a request may not say whose it is, so
// only hooks that want the same age run together.
type issuing struct {
	turn    sync.Mutex
	running sync.WaitGroup
	age     atomic.Int64
	open    atomic.Int64 // hooks that are running
	worked  atomic.Bool  // a hook has succeeded
	offered sync.Map     // the code that a hook was given → func() error, which issues it
}

// preparesAtOnce keeps a small server's backlog from overflowing when a phase begins.
const preparesAtOnce = 4

func (i *issuing) enter(age time.Duration) (leave func()) {
	i.turn.Lock()
	defer i.turn.Unlock()
	if i.age.Load() != int64(age) || i.open.Load() >= preparesAtOnce {
		i.running.Wait()
		i.age.Store(int64(age))
	}
	i.running.Add(1)
	i.open.Add(1)
	return func() {
		i.open.Add(-1)
		i.running.Done()
	}
}

// servePrepare answers a prepare hook that issues a voucher. One that looks ours up instead finds it.
func (s *Stage) servePrepare(w http.ResponseWriter, req *api.Request) bool {
	if s.open.Load() == 0 {
		return false
	}
	if req.Action == engine.IssueVoucher {
		req.At = time.Now().Add(-time.Duration(s.age.Load()))
		api.Write(w, s.API.Run(req, nil))
		return true
	}
	if issue, ok := s.offered.Load(req.Input.VoucherCode); ok {
		issue.(func() error)() //nolint:errcheck // Voucher makes the same call, and reports it.
	}
	return false
}

// Voucher issues a fresh voucher in this lane and returns its code. If the side has a prepare hook,
// the vendor hears of it first, and may issue one of its own instead.
func (l *Lane) Voucher(side config.Hooks, spec VoucherSpec) string {
	code := "XQ" + rand.Text()[:12]
	l.Stage.adopt(l, code)
	var mu sync.Mutex
	issue := func(code string) error {
		mu.Lock()
		defer mu.Unlock()
		if _, exists := l.Stage.findVoucher(code); exists {
			return nil
		}
		input := engine.Input{VoucherCode: code, Amount: spec.Amount, Label: spec.Label}
		_, err := l.Stage.Space.Perform(engine.IssueVoucher, input, time.Now().Add(-spec.Age))
		return err
	}
	if hook, ok := side["prepare"]; ok {
		ours := code
		l.Stage.offered.Store(ours, func() error { return issue(ours) })
		defer l.Stage.offered.Delete(ours)
		code = l.prepare(hook, ours, spec)
	}
	if err := issue(code); err != nil {
		l.Break(fmt.Errorf("cannot issue voucher %q: %w", code, err))
	}
	if v, _ := l.Stage.findVoucher(code); v.Balance < spec.Amount || v.Status != engine.Active {
		l.Break(fmt.Errorf("hook prepare was asked for a voucher of %d, but %q is %s with a balance of %d; issue it for the amount given",
			spec.Amount, code, v.Status, v.Balance))
	}
	return code
}

func (l *Lane) prepare(hook config.Hook, code string, spec VoucherSpec) string {
	defer l.Stage.enter(spec.Age)()
	call := hooks.Call{Name: "prepare", Hook: hook, Input: map[string]any{"voucher_code": code, "amount": spec.Amount}}
	at := l.Stage.Now()
	result, err := l.Stage.insist(l.ctx, call)
	if failure, failed := errors.AsType[*hooks.Error](err); failed && hook.URL != "" && l.Stage.worked.Load() && (failure.Kind == hooks.CannotStart || failure.Kind == hooks.Timeout) {
		l.Stop(history.Gap{Reason: "The service behind the prepare hook had stopped answering."})
	}
	var answer struct {
		Code string `json:"voucher_code"`
	}
	if err == nil && strings.TrimSpace(result.Output) != "" {
		err = result.Decode(&answer)
	}
	if err != nil {
		l.Break(err)
	}
	l.Stage.worked.Store(true)
	theirs := cmp.Or(answer.Code, code)
	if theirs != code && !l.Stage.adopt(l, theirs) {
		l.Break(fmt.Errorf("hook prepare answered voucher_code %q twice; each call needs a voucher of its own", theirs))
	}
	l.Record(history.Entry{At: at, Until: l.Stage.Now(), Subject: theirs, Hook: &history.Hook{Name: "prepare"}})
	return theirs
}

// Sponsor creates a fresh sponsor in this lane and returns its id.
func (l *Lane) Sponsor(side config.Hooks, allowance int64, age time.Duration) string {
	sponsor, err := l.Stage.Space.CreateSponsor("", allowance, time.Now().Add(-age))
	if err != nil {
		l.Break(fmt.Errorf("cannot create a sponsor: %w", err))
	}
	l.Stage.adopt(l, sponsor.ID)
	if hook, ok := side["prepare"]; ok {
		// A hook that was written for vouchers alone may fail here, and need not have run.
		call := hooks.Call{Name: "prepare", Hook: hook, Input: map[string]any{"sponsor_id": sponsor.ID, "amount": allowance}}
		entry, _ := l.Stage.AskHook(l.ctx, call, nil)
		entry.Subject = sponsor.ID
		l.Record(entry)
	}
	return sponsor.ID
}

// findVoucher is the ledger's view of a voucher.
func (s *Stage) findVoucher(code string) (engine.Voucher, bool) {
	v, err := s.Space.Voucher(code)
	return v, err == nil
}
