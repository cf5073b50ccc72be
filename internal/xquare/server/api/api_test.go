package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile"
	"github.com/xquare/conformance/internal/xquare/server/api"
)

// newHandler serves one Space, whose API key is "key", with the voucher "V".
func newHandler(t testing.TB) (*api.Handler, *engine.Space) {
	e := engine.New(engine.Options{Settings: profile.Builtin().Settings(), MaxMemory: 2e9})
	t.Cleanup(e.Close)
	space, err := e.CreateSpace(engine.SpaceOptions{APIKey: "key"})
	if err == nil {
		_, err = space.Perform(engine.IssueVoucher, engine.Input{VoucherCode: "V", Amount: 1e12}, time.Time{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return api.New(e, profile.Builtin()), space
}

func redemption(key, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/v1/vouchers/V/redeem", strings.NewReader(body))
	r.Header = http.Header{"Authorization": {"Bearer key"}, "Idempotency-Key": {key}}
	return r
}

func TestSteerRunsOnlyForAClaimedKeyAndReplacesArmedFaults(t *testing.T) {
	h, space := newHandler(t)
	if _, err := space.ArmFault(engine.Fault{Action: engine.Drop, Times: 99}); err != nil {
		t.Fatal(err)
	}
	run := func(body string, steer func() *engine.Fault, status int, disposition engine.Disposition) api.Reply {
		t.Helper()
		reply := h.Run(h.Read(nil, redemption("k", body)), steer)
		if reply.Status != status || reply.Disposition != disposition || reply.Break != "" {
			t.Fatalf("got %d, %s, break %q; want %d, %s", reply.Status, reply.Disposition, reply.Break, status, disposition)
		}
		return reply
	}
	never := func() *engine.Fault { t.Error("steer was called"); return nil }
	const body = `{"amount":1}`

	run("invalid", func() *engine.Fault { return &engine.Fault{Action: engine.Respond, Status: 503} }, 503, engine.NotStored)
	lost := run(body, func() *engine.Fault {
		run(body, never, 409, engine.Running)
		return &engine.Fault{When: engine.After, Action: engine.Respond, Status: 500}
	}, 500, engine.NotStored)
	guarded := run(body, func() *engine.Fault { return nil }, 201, engine.Guarded)
	if !lost.Committed || guarded.Committed || lost.Result.Redemption.ID != guarded.Result.Redemption.ID {
		t.Errorf("got %+v and then %+v, want one redemption", lost.Outcome, guarded.Outcome)
	}
	run(body, never, 201, engine.Replayed)
	run(body+" ", never, 409, engine.Reused)
}

func TestASenderThatStallsGetsA408(t *testing.T) {
	h, _ := newHandler(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now())
		h.ServeHTTP(w, r)
	}))
	server.Start()
	defer server.Close()
	stalled, feeder := io.Pipe()
	defer feeder.Close()
	res, err := server.Client().Post(server.URL+"/v1/scans", "application/json", stalled)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusRequestTimeout {
		t.Errorf("got %s, want 408", res.Status)
	}
}

// BenchmarkRedeem is the mock's own share of a redemption, without net/http's: the one to profile.
func BenchmarkRedeem(b *testing.B) {
	h, _ := newHandler(b)
	const text = `{"amount":1,"reference":"receipt-000123"}`
	body, r, n := strings.NewReader(text), redemption("", text), 0
	r.Body = io.NopCloser(body)
	b.ReportAllocs()
	for b.Loop() {
		n++
		body.Reset(text)
		r.Header["Idempotency-Key"][0] = strconv.Itoa(n)
		if reply := h.Run(h.Read(nil, r), nil); !reply.Committed {
			b.Fatalf("got %s", reply.Body)
		}
	}
}
