package receiver

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/rules"
	"github.com/xquare/conformance/internal/stage"
)

// shop is a correct receiver that keeps the sum of redemptions.
type shop struct {
	mu       sync.Mutex
	seen     map[string]bool
	redeemed map[string]int64
	calls    []string
	// intercept may answer in its place, and book may put the booking off.
	intercept func(w http.ResponseWriter, copy bool) bool
	book      func(code string, issued bool, now func())
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var e struct {
		ID, Type string
		Data     struct {
			Voucher    struct{ Code string }
			Redemption struct{ Amount int64 }
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&e)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.intercept != nil && s.intercept(w, s.seen[e.ID]) || s.seen[e.ID] {
		return
	}
	s.seen[e.ID] = true
	s.book(e.Data.Voucher.Code, e.Type == "voucher.issued", func() { s.redeemed[e.Data.Voucher.Code] += e.Data.Redemption.Amount })
}

func newShop() *shop {
	return &shop{seen: map[string]bool{}, redeemed: map[string]int64{}, book: func(_ string, _ bool, now func()) { now() }}
}

func (s *shop) hook(name string, answer func(input map[string]any) string) config.Hook {
	return config.Hook{Func: func(_ context.Context, raw []byte) ([]byte, error) {
		var input map[string]any
		_ = json.Unmarshal(raw, &input)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls = append(s.calls, name+" "+string(raw))
		return []byte(answer(input)), nil
	}}
}

func (s *shop) play(ctx context.Context, t *testing.T, rule string, script Script, change func(*config.Endpoint)) (rules.Judgement, error) {
	t.Helper()
	server := httptest.NewServer(s)
	defer server.Close()
	endpoint := &config.Endpoint{
		URL: server.URL, Keeps: []string{"redeemed"}, Settle: 20 * time.Millisecond, Recovery: 200 * time.Millisecond, Concurrency: 4,
		Hooks: config.Hooks{"observe": s.hook("observe", func(in map[string]any) string {
			return fmt.Sprintf(`{"redeemed": %d}`, s.redeemed[in["voucher_code"].(string)])
		})},
	}
	if change != nil {
		change(endpoint)
	}
	st, err := stage.Open(ctx, &config.Config{Endpoint: endpoint}, profile.Builtin(), 1)
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	side, err := New(st)
	if err != nil {
		t.Fatal(err)
	}
	scenario := catalog.Scenario{ID: "endpoint/test", Rules: []string{rule}, Watches: []string{"endpoint.accepts"}}
	var judged []rules.Judgement
	err = side.Play(ctx, []Job{{scenario, script}}, func(_ string, h history.History) { judged = append(judged, rules.Judge(scenario, h)) })
	if len(judged) != 1 {
		t.Fatalf("the scenario was handed over %d times", len(judged))
	}
	return judged[0], err
}

var twice = Script{Drive: func(l *Lane) {
	v := l.Voucher(Spec{})
	d := v.Redeem()
	l.Deliver(v.Issued, d)
	l.Deliver(d)
}}

func TestObserveAnswers(t *testing.T) {
	for format, broken := range map[string]string{
		`{"redeemed": %d}`:              "",
		`{"redeemed": "%d"}`:            "",
		`{"redeemed": %d.00, "x": [1]}`: "",
		`{"redeemed": %d.5}`:            "whole number",
		`{"total": %d}`:                 "whole number",
		`redeemed=%d`:                   "JSON",
		`{"redeemed": 0, "x": %d}`:      "shows no change",
		`{"redeemed": 1%d}`:             "ignore its input",
	} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			s := newShop()
			j, err := s.play(t.Context(), t, "endpoint.dedupe", twice, func(e *config.Endpoint) {
				e.Hooks["observe"] = s.hook("observe", func(in map[string]any) string {
					return fmt.Sprintf(format, s.redeemed[in["voucher_code"].(string)])
				})
			})
			if (broken == "") != (j.Verdict == rules.Pass) || (broken == "") != (err == nil) {
				t.Fatalf("got %s and %v", j.Verdict, err)
			}
			for _, want := range []string{broken, "observe", "voucher_code"} {
				if err != nil && !strings.Contains(err.Error(), want) {
					t.Errorf("the error lacks %q: %v", want, err)
				}
			}
		})
	}
}

func TestAnswersThatNeverEndADelivery(t *testing.T) {
	for _, c := range []struct {
		status   int
		want     rules.Verdict
		attempts int
	}{{429, rules.Unverified, 0}, {500, rules.Fail, 8}, {503, rules.Fail, 8}, {409, rules.Fail, 1}} {
		t.Run(fmt.Sprint(c.status), func(t *testing.T) {
			t.Parallel()
			s, attempts := newShop(), 0
			s.intercept = func(w http.ResponseWriter, copy bool) bool {
				if copy {
					attempts++
					w.WriteHeader(c.status)
				}
				return copy
			}
			j, err := s.play(t.Context(), t, "endpoint.dedupe", twice, nil)
			if err != nil || j.Verdict != c.want || c.attempts > 0 && attempts != c.attempts {
				t.Errorf("got %s after %d attempts (%v), want %s after %d", j.Verdict, attempts, err, c.want, c.attempts)
			}
		})
	}
}

func TestARefusedCleanEventIsAVerdictEvenIfNotSelected(t *testing.T) {
	t.Parallel()
	s := newShop()
	s.intercept = func(w http.ResponseWriter, _ bool) bool { w.WriteHeader(http.StatusFound); return true }
	j, err := s.play(t.Context(), t, "endpoint.dedupe", twice, nil)
	if err != nil || j.Checks[0].Verdict != rules.Unverified || j.Checks[1].Verdict != rules.Fail {
		t.Errorf("got %+v and %v", j.Checks, err)
	}
}

func TestAnEarlyEventMayWaitOutAQueuesBackoff(t *testing.T) {
	t.Parallel()
	s, issued := newShop(), map[string]bool{}
	s.book = func(code string, isIssue bool, now func()) {
		if issued[code] = issued[code] || isIssue; issued[code] {
			now()
			return
		}
		// Longer than settle and its grace, but within recovery.
		time.AfterFunc(2500*time.Millisecond, func() { s.mu.Lock(); defer s.mu.Unlock(); now() })
	}
	early := Script{Drive: func(l *Lane) {
		v := l.Voucher(Spec{})
		l.Deliver(v.Redeem(), v.Issued)
	}}
	j, err := s.play(t.Context(), t, "endpoint.order", early, func(e *config.Endpoint) { e.Recovery = time.Minute })
	if err != nil || j.Verdict != rules.Pass {
		t.Errorf("got %+v and %v", j, err)
	}
}

func TestAnInterruptPutsTheVendorRight(t *testing.T) {
	for want, drive := range map[string]func(l *Lane, interrupt func()){
		`outage {"state":"off"}`:     func(l *Lane, interrupt func()) { l.Outage(interrupt) },
		`clock {"offset_seconds":0}`: func(l *Lane, interrupt func()) { l.MoveClock(time.Hour); interrupt() },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			s := newShop()
			j, err := s.play(ctx, t, "endpoint.no-loss", Script{Drive: func(l *Lane) { drive(l, interrupt) }}, func(e *config.Endpoint) {
				e.Hooks["outage"] = s.hook("outage", func(map[string]any) string { return "{}" })
				e.Hooks["clock"] = s.hook("clock", func(in map[string]any) string {
					return fmt.Sprintf(`{"now": %d, "store_aged": true}`, time.Now().Unix()+int64(in["offset_seconds"].(float64)))
				})
			})
			if err != nil || j.Verdict != rules.Unverified || slices.Index(s.calls, want) != len(s.calls)-1 {
				t.Errorf("got %s and %v; the last hook call was %s", j.Verdict, err, s.calls[len(s.calls)-1])
			}
		})
	}
}

func TestASecondEffectAfterTheWatchIsStillSeen(t *testing.T) {
	t.Parallel()
	s := newShop()
	rerun := Script{Phase: Outage, Drive: func(l *Lane) {
		twice.Drive(l)
		l.Settle()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.redeemed[l.subjects[0].ID] *= 2
	}}
	if j, err := s.play(t.Context(), t, "endpoint.dedupe", rerun, nil); err != nil || j.Verdict != rules.Fail {
		t.Errorf("got %+v and %v", j, err)
	}
}

func TestHooksGiveTimesInAnyUsualForm(t *testing.T) {
	for _, text := range []string{`"2030-01-02T15:04:05Z"`, `"2030-01-02T16:04:05+01:00"`, `1893596645`, `1893596645000`} {
		var got instant
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Unix() != 1893596645 {
			t.Errorf("%s is %v (%v)", text, got, err)
		}
	}
}

func TestAHookBehindARateLimitIsWaitedFor(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	limited := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	defer limited.Close()
	j, err := newShop().play(t.Context(), t, "endpoint.dedupe", twice, func(e *config.Endpoint) { e.Hooks["prepare"] = config.Hook{URL: limited.URL} })
	if err != nil || j.Verdict != rules.Pass {
		t.Errorf("got %+v and %v", j, err)
	}
}

func TestBackpressureIsNoEvidenceOfAnOutage(t *testing.T) {
	t.Parallel()
	s, refusals := newShop(), 0
	s.intercept = func(w http.ResponseWriter, _ bool) bool {
		if refusals--; refusals >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return refusals >= 0
	}
	outage := Script{Phase: Outage, Drive: func(l *Lane) {
		v := l.Voucher(Spec{})
		l.Deliver(v.Issued)
		d := v.Redeem()
		l.Outage(func() { l.Offer(d) })
	}}
	j, err := s.play(t.Context(), t, "endpoint.no-loss", outage, func(e *config.Endpoint) {
		e.Hooks["outage"] = s.hook("outage", func(map[string]any) string { refusals = 1; return "{}" })
	})
	if err != nil || j.Verdict != rules.Unverified || j.Checks[0].Hook != "outage" {
		t.Errorf("got %+v and %v", j, err)
	}
}
