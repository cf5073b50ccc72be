package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var testSettings = Settings{MaxKeyLength: 255, DeliveryTimeout: time.Minute, FailingAfter: 1, DisabledAfter: 5}

// plainWire answers with a redemption's id, and refuses with a code.
type plainWire struct{}

func (plainWire) Answer(r Result) (int, []byte) { return http.StatusCreated, []byte(r.Redemption.ID) }
func (plainWire) Refuse(r Refusal, _ int) (int, []byte) {
	return http.StatusServiceUnavailable, []byte(r.Code)
}

func redeem(s *Space, key string, body []byte) Outcome {
	return s.engine.Serve(context.Background(), &Call{
		APIKey: s.APIKey(), Key: key, Method: http.MethodPost, Body: body, Wire: plainWire{},
		Action: RedeemVoucher, Input: Input{VoucherCode: "V", Amount: 1},
	})
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// spaceOf makes a frozen Space with the voucher "V".
func spaceOf(t *testing.T, e *Engine) *Space {
	t.Cleanup(e.Close)
	s := must(e.CreateSpace(SpaceOptions{}))
	must(s.Perform(IssueVoucher, Input{VoucherCode: "V", Amount: 1e9}, time.Time{}))
	return s
}

func wantCode(t *testing.T, err error, want Code) {
	t.Helper()
	if err == nil || AsRefusal(err).Code != want {
		t.Fatalf("got %v, want %s", err, want)
	}
}

// gatedStore keeps nothing. Each Save does what the test has set.
type gatedStore struct {
	mu   sync.Mutex
	save func() error
}

func (*gatedStore) Spaces() ([]string, error)                          { return nil, nil }
func (*gatedStore) Rows(string, string, func(int, []byte) error) error { return nil }

func (g *gatedStore) Save([]Change) error {
	g.mu.Lock()
	save := g.save
	g.mu.Unlock()
	if save == nil {
		return nil
	}
	return save()
}

func (g *gatedStore) set(save func() error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.save = save
}

func snapshot(s *Space) string {
	all := Page{}
	var deliveries []string
	for _, d := range s.Deliveries(DeliveryFilter{}, all).Items {
		deliveries = append(deliveries, fmt.Sprint(d.ID, d.Status, len(d.Attempts)))
	}
	return fmt.Sprint(s.Vouchers(all), s.Sponsors(all), s.RedemptionsOf("V"), len(s.Events(all).Items), s.Billing(),
		s.APIKeys(all), s.Endpoints(all), deliveries, s.Clock(), len(s.engine.Spaces(all).Items))
}

func TestAFailedWriteHasNoEffect(t *testing.T) {
	store, sent := &gatedStore{}, make(chan Parcel, 100)
	e := must(Open(Options{Settings: testSettings, Sender: SenderFunc(func(_ context.Context, p Parcel) Receipt {
		sent <- p
		return Receipt{Status: http.StatusInternalServerError}
	})}, store))
	s := spaceOf(t, e)
	endpoint := must(s.CreateEndpoint(Endpoint{URL: "http://127.0.0.1/"}))
	first := redeem(s, "old", nil)
	check(s.Advance(t.Context(), 0))
	<-sent
	before := snapshot(s)

	store.set(func() error { return errors.New("no space left on device") })
	if out := redeem(s, "new", nil); out.Code != Unavailable || out.Committed {
		t.Fatalf("got %+v, want a refusal", out)
	}
	for name, change := range map[string]func() error{
		"issue":    func() error { _, err := s.Perform(IssueVoucher, Input{Amount: 1}, time.Time{}); return err },
		"sponsor":  func() error { _, err := s.CreateSponsor("", 1, time.Time{}); return err },
		"billing":  func() error { _, err := s.PatchBilling(BillingPatch{Payer: new(false)}); return err },
		"key":      func() error { _, err := s.CreateAPIKey(""); return err },
		"endpoint": func() error { _, err := s.CreateEndpoint(endpoint); return err },
		"space":    func() error { _, err := e.CreateSpace(SpaceOptions{}); return err },
		"revoke":   func() error { return s.SetAPIKey(s.APIKey(), KeyRevoked) },
		"remove":   func() error { return s.RemoveEndpoint(endpoint.ID) },
		"advance":  func() error { return s.Advance(t.Context(), 48*time.Hour) },
		"delete":   func() error { return e.DeleteSpace(s.ID()) },
		"reset":    s.Reset,
	} {
		wantCode(t, change(), Unavailable)
		if after := snapshot(s); after != before {
			t.Fatalf("%s left\n%s\nwant\n%s", name, after, before)
		}
	}
	if out := redeem(s, "old", nil); out.Disposition != Replayed || string(out.Body) != string(first.Body) {
		t.Fatalf("got %+v, want a replay", out)
	}
	if len(sent) > 0 {
		t.Fatalf("%+v was sent, and never happened", <-sent)
	}

	store.set(nil)
	if out := redeem(s, "new", nil); out.Disposition != First {
		t.Fatalf("got %+v, want it to run", out)
	}
	check(s.Advance(t.Context(), time.Minute))
	if len(sent) != 3 {
		t.Fatalf("%d attempts, want the old delivery's second and the new one's first two", len(sent))
	}
}

func TestWritesThatArriveDuringAWriteShareTheNextOrFailWithIt(t *testing.T) {
	for _, fate := range []error{nil, errors.New("no space left on device")} {
		store, entered, leave := &gatedStore{}, make(chan struct{}, 100), make(chan struct{})
		s := spaceOf(t, must(Open(Options{Settings: testSettings}, store)))
		store.set(func() error { entered <- struct{}{}; <-leave; return fate })
		answers := make(chan Outcome, 100)
		go func() { answers <- redeem(s, "first", nil) }()
		<-entered
		for i := range 20 {
			go func() { answers <- redeem(s, fmt.Sprint(i), nil) }()
		}
		for s.Billing().Charged < 21 { // which also shows that the lock is free during a write
			runtime.Gosched()
		}
		if len(answers) > 0 {
			t.Fatalf("%+v was answered before it was saved", <-answers)
		}
		close(leave)
		committed := 0
		for range 21 {
			if (<-answers).Committed {
				committed++
			}
		}
		got, want := fmt.Sprint(committed, s.Billing().Charged, len(s.RedemptionsOf("V")), len(entered)), "21 21 21 1"
		if fate != nil {
			want = "0 0 0 0"
		}
		if got != want {
			t.Errorf("under %v: answers, charges, redemptions and further writes are %s, want %s", fate, got, want)
		}
	}
}

func TestRetriesDoNotWaitForTheDiskAndAreMadeAgainIfItFails(t *testing.T) {
	store, leave, sixth := &gatedStore{}, make(chan struct{}), make(chan struct{})
	reached := sync.OnceFunc(func() { close(sixth) })
	s := spaceOf(t, must(Open(Options{Settings: testSettings, Sender: SenderFunc(func(_ context.Context, p Parcel) Receipt {
		switch p.Attempt {
		case 2:
			select {
			case <-leave:
			default:
				store.set(func() error { <-sixth; return errors.New("no space left on device") })
			}
		case 6:
			reached()
			<-leave // so it lands after the attempts before it have been taken back
		}
		return Receipt{Status: http.StatusInternalServerError}
	})}, store)))
	must(s.CreateEndpoint(Endpoint{URL: "http://127.0.0.1/"}))
	redeem(s, "k", nil)
	check(s.Advance(t.Context(), 0))
	wantCode(t, s.Advance(t.Context(), 48*time.Hour), Unavailable)
	store.set(nil)
	s.mu.Lock()
	s.stalledTill = time.Time{}
	s.mu.Unlock()
	close(leave)
	check(s.Advance(t.Context(), 0))
	attempts := s.Deliveries(DeliveryFilter{}, Page{}).Items[0].Attempts
	if len(attempts) != maxAttempts || attempts[1].At.Sub(attempts[0].At) > time.Minute {
		t.Errorf("got %+v, want the schedule once", attempts)
	}
}

func TestCountLimits(t *testing.T) {
	e := New(Options{Settings: testSettings})
	s := spaceOf(t, e)
	for _, c := range []struct {
		room int
		add  func() error
	}{
		{MaxSpaces - 1, func() error { _, err := e.CreateSpace(SpaceOptions{}); return err }},
		{MaxAPIKeys - 1, func() error { _, err := s.CreateAPIKey(""); return err }},
		{MaxEndpoints, func() error { _, err := s.CreateEndpoint(Endpoint{URL: "http://127.0.0.1/"}); return err }},
		{MaxFaults, func() error { _, err := s.ArmFault(Fault{Action: Drop}); return err }},
	} {
		for range c.room {
			check(c.add())
		}
		wantCode(t, c.add(), LimitExceeded)
	}
	redeem(s, "spends a fault", nil)
	must(s.ArmFault(Fault{Action: Drop}))
	check(s.RemoveEndpoint(s.Endpoints(Page{Limit: 1}).Items[0].ID))
	must(s.CreateEndpoint(Endpoint{URL: "http://127.0.0.1/"}))
}

func liveHeap() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestTheJournalKeepsItsNewestEntriesAndExpiredAnswersAreFreed(t *testing.T) {
	s := spaceOf(t, New(Options{Settings: testSettings}))
	const stored, size = 5000, 1000
	for i := range stored {
		redeem(s, fmt.Sprint(i), make([]byte, size))
	}
	for range MaxJournalEntries {
		redeem(s, "", nil)
	}
	kept, forgotten := s.Journal(nil, Page{Limit: 1})
	if forgotten != stored+1 || kept.Items[0].Seq != forgotten+1 {
		t.Errorf("%d entries are forgotten and the oldest is %d, want %d", forgotten, kept.Items[0].Seq, stored+1)
	}
	before := liveHeap()
	check(s.Advance(t.Context(), window))
	if freed := before - liveHeap(); freed < stored*size {
		t.Errorf("%d bytes were freed, want at least %d", freed, stored*size)
	}
	if out := redeem(s, "0", make([]byte, size)); out.Disposition != Guarded {
		t.Errorf("got %s, want the guard's answer", out.Disposition)
	}
}

func TestNearTheMemoryLimitOnlyNewWritesAreRefused(t *testing.T) {
	limit := 2 * (liveHeap() + 8<<20)
	s := spaceOf(t, New(Options{Settings: testSettings, MaxMemory: int64(limit)}))
	redeem(s, "old", nil)
	var err error
	for i := 0; err == nil && i < limit>>20; i++ {
		_, err = s.Perform(RedeemVoucher, Input{VoucherCode: "V", Amount: 1, Reference: strings.Repeat("x", 1<<20)}, time.Time{})
		runtime.GC()
	}
	wantCode(t, err, InsufficientStorage)
	if fresh, old := redeem(s, "new", nil), redeem(s, "old", nil); fresh.Code != InsufficientStorage || old.Disposition != Replayed {
		t.Fatalf("got %+v and %+v, want a refusal and a replay", fresh, old)
	}
	must(s.Perform(GetVoucher, Input{VoucherCode: "V"}, time.Time{}))
	check(s.Reset())
	must(s.Perform(IssueVoucher, Input{Amount: 1}, time.Time{}))
}

func TestDatedActionsRiseStrictlyAndSubjectsFilter(t *testing.T) {
	s := spaceOf(t, New(Options{Settings: testSettings, Sender: SenderFunc(func(context.Context, Parcel) Receipt {
		return Receipt{Status: http.StatusOK}
	})}))
	past := time.UnixMilli(1e12).UTC()
	must(s.Perform(IssueVoucher, Input{VoucherCode: "OLD", Amount: 5}, past))
	endpoint := must(s.CreateEndpoint(Endpoint{URL: "http://127.0.0.1/", Subjects: []string{"OLD"}}))
	must(s.Perform(RedeemVoucher, Input{VoucherCode: "OLD", Amount: 1}, past.Add(-time.Hour)))
	redeem(s, "of another voucher", nil)
	check(s.Settle(t.Context(), endpoint.ID))

	events, deliveries := s.EventsOf("OLD"), s.Deliveries(DeliveryFilter{}, Page{}).Items
	if !events[0].CreatedAt.Equal(past) || events[1].CreatedAt.Sub(past) != time.Millisecond {
		t.Errorf("the events are dated %v and %v", events[0].CreatedAt, events[1].CreatedAt)
	}
	if len(deliveries) != 1 || deliveries[0].Event.ID != events[1].ID || deliveries[0].Status != Delivered {
		t.Errorf("got %+v, want only the redemption of OLD, delivered", deliveries)
	}
}
