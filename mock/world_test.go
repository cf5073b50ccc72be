package mock_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/xquare/conformance/mock"
	"github.com/xquare/conformance/mock/control"
)

// TestMain fails if any mock of any test leaves a goroutine behind.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var ctx = context.Background()

// world is a mock on a frozen clock, with a vendor's view of it.
type world struct {
	*mock.Mock
	t   *testing.T
	key string // the API key that requests carry
}

// newWorld takes settings as they are written in a profile, such as "jitter: none".
func newWorld(t *testing.T, settings ...string) *world {
	var o mock.Options
	if len(settings) > 0 {
		o.Profile = filepath.Join(t.TempDir(), "profile.yaml")
		check(os.WriteFile(o.Profile, []byte("name: test\nsettings: {"+strings.Join(settings, ", ")+"}\n"), 0o600))
	}
	return worldOf(t, o)
}

func worldOf(t *testing.T, o mock.Options) *world {
	m := mock.New(t, o)
	return &world{Mock: m, t: t, key: m.APIKey}
}

// in is the same mock, seen from another Space.
func (w *world) in(space *control.Space) *world {
	m := *w.Mock
	m.Space = space
	return &world{Mock: &m, t: w.t, key: space.APIKey}
}

func (w *world) as(apiKey string) *world { return &world{Mock: w.Mock, t: w.t, key: apiKey} }

type answer struct {
	status int
	header http.Header
	body   string
	err    error
}

// String is "201", "201 replayed", "409 idempotency_key_reused", "422 invalid_status replayed" or "broken".
func (a answer) String() string {
	if a.err != nil {
		return "broken"
	}
	var refusal struct{ Error control.Error }
	_ = json.Unmarshal([]byte(a.body), &refusal)
	text := strings.TrimSpace(fmt.Sprint(a.status, " ", refusal.Error.Code))
	if a.header.Get("Idempotent-Replayed") == "true" {
		text += " replayed"
	}
	return text
}

// freshConnections keeps net/http from sending a keyed POST again by itself.
var freshConnections = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func (w *world) request(ctx context.Context, method, path, key string, body io.Reader) *http.Request {
	req := must(http.NewRequestWithContext(ctx, method, w.URL+path, body))
	req.Header.Set("Authorization", "Bearer "+w.key)
	if key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	return req
}

func send(req *http.Request) answer {
	res, err := freshConnections.Do(req)
	if err != nil {
		return answer{err: err}
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	return answer{res.StatusCode, res.Header, string(body), err}
}

func (w *world) post(path, key, body string) answer {
	return send(w.request(ctx, http.MethodPost, path, key, strings.NewReader(body)))
}

func (w *world) get(path string) answer { return send(w.request(ctx, http.MethodGet, path, "", nil)) }

func (w *world) redeem(code, key string, amount int) answer {
	return w.post("/v1/vouchers/"+code+"/redeem", key, fmt.Sprintf(`{"amount":%d}`, amount))
}

func (w *world) scan(code, key string) answer {
	return w.post("/v1/scans", key, `{"voucher_code":"`+code+`"}`)
}

func (w *world) want(a answer, want string) answer {
	w.t.Helper()
	if a.String() != want {
		w.t.Fatalf("got %s, want %s\n%.300s %v", a, want, a.body, a.err)
	}
	return a
}

// issue makes a voucher of 1000, under a random code.
func (w *world) issue() string {
	return must(w.Perform(ctx, control.Action{Action: control.IssueVoucher, Amount: 1000})).Data.Voucher.Code
}

func (w *world) wantBalance(code string, want int64) {
	w.t.Helper()
	equal(w.t, "balance", must(w.Voucher(ctx, code)).Balance, want)
}

func (w *world) advance(by time.Duration) { must(w.Advance(ctx, by)) }

func (w *world) arm(f control.Fault) string { return must(w.ArmFault(ctx, f)).ID }

// hold starts a request and returns once it is held. finish lets it go, and returns its answer.
func (w *world) hold(when string, request func() answer) (finish func() answer) {
	id, done := w.arm(control.Fault{Action: control.Hold, When: when}), make(chan answer, 1)
	go func() { done <- request() }()
	eventually(w.t, "the request is held", func() bool { return must(w.Fault(ctx, id)).Holding == 1 })
	return func() answer {
		must(w.ReleaseFault(ctx, id))
		return <-done
	}
}

func (w *world) calls() []control.Entry {
	return must(w.Journal(ctx, control.JournalFilter{Kind: "call"}))
}

// deliveries settles first.
func (w *world) deliveries() []control.Delivery {
	w.advance(0)
	return must(w.Deliveries(ctx, control.DeliveryFilter{}))
}

// story is a delivery in short, such as "500 200 delivered" or "failed endpoint_paused".
func story(d control.Delivery) string {
	var words []string
	for _, a := range d.Attempts {
		words = append(words, fmt.Sprint(a.HTTPStatus))
	}
	return strings.TrimSpace(strings.Join(append(words, d.Status, d.Reason), " "))
}

func (w *world) wantStories(want ...string) []control.Delivery {
	w.t.Helper()
	all := w.deliveries()
	var got []string
	for _, d := range all {
		got = append(got, story(d))
	}
	equal(w.t, "deliveries", got, want)
	return all
}

func gaps(d control.Delivery) (between []time.Duration) {
	for i := 1; i < len(d.Attempts); i++ {
		between = append(between, d.Attempts[i].At.Sub(d.Attempts[i-1].At.Time))
	}
	return between
}

// receiver is a registered endpoint that records what it gets.
type receiver struct {
	control.Endpoint
	mu      sync.Mutex
	handler http.HandlerFunc
	got     []received
}

type received struct {
	header http.Header
	body   []byte
	event  control.Event
}

func (w *world) receiver(handler http.HandlerFunc) *receiver {
	r := &receiver{handler: handler}
	server := httptest.NewUnstartedServer(r)
	// So that a handler that hangs ends with the test, even on a connection that comes during Close.
	server.Config.BaseContext = func(net.Listener) context.Context { return w.t.Context() }
	server.Start()
	w.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.Endpoint = must(w.CreateEndpoint(ctx, control.EndpointOptions{URL: server.URL + "/webhooks"}))
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	got := received{header: req.Header}
	got.body, _ = io.ReadAll(req.Body)
	_ = json.Unmarshal(got.body, &got.event)
	r.mu.Lock()
	r.got = append(r.got, got)
	handler := r.handler
	r.mu.Unlock()
	handler(w, req)
}

func (r *receiver) answerWith(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = handler
}

func (r *receiver) received() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.got
}

// statuses answers with each in turn, and with the last from then on.
func statuses(list ...int) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.WriteHeader(list[0])
		list = list[min(1, len(list)-1):]
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func (w *world) wantEndpoint(r *receiver, status string) {
	w.t.Helper()
	w.advance(0)
	equal(w.t, "endpoint", must(w.Endpoint(ctx, r.ID)).Status, status)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
