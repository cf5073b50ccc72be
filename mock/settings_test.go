package mock_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/xquare/conformance/mock/control"
)

// hangUp starts a redemption, hangs up while it is held, and returns the id of the fault.
func (w *world) hangUp(code, key string) string {
	id := w.arm(control.Fault{Action: control.Hold})
	calling, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for must(w.Fault(ctx, id)).Holding == 0 {
			time.Sleep(time.Millisecond)
		}
	}()
	w.want(send(w.request(calling, http.MethodPost, "/v1/vouchers/"+code+"/redeem", key, strings.NewReader(`{"amount":1}`))), "broken")
	return id
}

func TestSettings(t *testing.T) {
	t.Parallel()
	for setting, test := range map[string]func(w *world, v string){
		"same_body: json": func(w *world, v string) {
			path := "/v1/vouchers/" + v + "/redeem"
			w.want(w.post(path, "k", `{"amount":1,"reference":"é","metadata":9007199254740993}`), "201")
			w.want(w.post(path, "k", `{ "metadata": 9007199254740993, "reference": "\u00e9", "amount": 1 }`), "201 replayed")
			w.want(w.post(path, "k", `{"amount":1,"reference":"é","metadata":9007199254740992}`), reused)
		},
		"max_key_length: 3": func(w *world, v string) {
			w.want(w.scan(v, "abc"), "201")
			w.want(w.scan(v, "abcd"), "400 idempotency_key_invalid")
		},
		"keys_ignore_case: true": func(w *world, v string) {
			w.want(w.scan(v, "k"), "201")
			w.want(w.scan(v, "K"), "201 replayed")
		},
		"window_from: answer": func(w *world, v string) {
			finish := w.hold(control.Before, func() answer { return w.scan(v, "k") })
			w.advance(time.Hour)
			w.want(finish(), "201")
			w.advance(day - time.Millisecond)
			w.want(w.scan(v, "k"), "201 replayed")
			w.advance(time.Millisecond)
			w.want(w.scan(v, "k"), "201")
		},
		"window_from: replay": func(w *world, v string) {
			w.want(w.scan(v, "k"), "201")
			for range 3 {
				w.advance(23 * time.Hour)
				w.want(w.scan(v, "k"), "201 replayed")
			}
			w.advance(day)
			w.want(w.scan(v, "k"), "201")
		},
		"other_body_in_progress: in_progress, in_progress_retry_after: 7": func(w *world, v string) {
			finish := w.hold(control.Before, func() answer { return w.redeem(v, "k", 1) })
			equal(w.t, "Retry-After", w.want(w.redeem(v, "k", 2), inProgress).header.Get("Retry-After"), "7")
			w.want(finish(), "201")
		},
		"on_hang_up: finish": func(w *world, v string) {
			id := w.hangUp(v, "k")
			w.want(w.redeem(v, "k", 1), inProgress)
			must(w.ReleaseFault(ctx, id))
			eventually(w.t, "the request has finished", func() bool { return len(w.calls()) == 2 })
			w.want(w.redeem(v, "k", 1), "201 replayed")
		},
		"on_hang_up: abort": func(w *world, v string) {
			w.hangUp(v, "k")
			eventually(w.t, "the request has ended", func() bool { return len(w.calls()) == 1 })
			w.wantBalance(v, 1000)
			w.want(w.redeem(v, "k", 1), "201")
		},
		"guard_expiry: 48h": func(w *world, v string) {
			for _, balance := range []int64{999, 999, 998} {
				w.want(w.redeem(v, "k", 1), "201")
				w.wantBalance(v, balance)
				w.advance(day)
			}
		},
		"retry_after_dates: true": func(w *world, _ string) {
			d, _ := w.play(retryAfter(503, "Mon, 01 Jan 2024 00:00:00 GMT"))
			equal(w.t, "wait", gaps(d)[0], 0)
		},
		"failing_after: 2, disabled_after: 3": func(w *world, _ string) {
			r := w.receiver(statuses(400))
			for _, status := range []string{"active", "failing", "disabled"} {
				w.issue()
				w.wantEndpoint(r, status)
			}
		},
		"while_stopped: hold": func(w *world, _ string) {
			r := w.receiver(statuses(410, 500))
			w.issue()
			w.wantEndpoint(r, "paused")
			w.issue()
			w.advance(7 * day)
			w.wantStories("410 failed gone", "pending")
			must(w.ResumeEndpoint(ctx, r.ID))
			equal(w.t, "time", w.wantStories("410 failed gone", "500 pending")[1].Attempts[0].At, must(w.Clock(ctx)).Now)
		},
		"resend_delivered: true": func(w *world, _ string) {
			d, _ := w.play(statuses(200, 500))
			equal(w.t, "resent", story(must(w.Resend(ctx, d.ID))), "200 500 delivered")
		},
	} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, setting)
			test(w, w.issue())
		})
	}
}
