package store

import (
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var get, got = resp("GET", event), "$1\r\nx\r\n"

// held gives a connection whose GET a trap holds.
func held(t *testing.T, at Moment) (fake, ends, *Watch, *Trap) {
	f := newFake(t, "redis")
	e, w := f.connect(), f.Watch(event)
	trap := w.Trap(first("GET"), at)
	if send(e.vendor, get); at == Reply {
		e.expect(e.store, get)
		send(e.store, got)
	}
	await(t, trap.Sprung(), "the trap")
	return f, e, w, trap
}

func TestEndingAHeldRoundTrip(t *testing.T) {
	for _, at := range []Moment{Request, Reply} {
		for name, end := range map[string]func(fake, ends, *Trap){
			"Cut":    func(_ fake, e ends, trap *Trap) { trap.Cut(); e.expectEnd(e.vendor) },
			"Outage": func(f fake, e ends, _ *Trap) { f.Outage(true); e.expectEnd(e.vendor) },
			"Close":  func(f fake, e ends, _ *Trap) { f.Close(); e.expectEnd(e.vendor) },
			"a kill": func(_ fake, e ends, _ *Trap) { e.vendor.Close() },
		} {
			t.Run(name+" at "+string(at), func(t *testing.T) {
				f, e, _, trap := held(t, at)
				end(f, e, trap)
				e.expectEnd(e.store)
				if !trap.Release() {
					t.Error("Release says that the trap never sprang")
				}
			})
		}
	}
}

func TestAHangUpBehindMoreRequestsDropsThemAll(t *testing.T) {
	_, e, _, _ := held(t, Request)
	send(e.vendor, resp("SET", "a", big))
	e.vendor.Close()
	e.expectEnd(e.store)
}

func TestATrapHoldsOneRoundTripWhileOthersPass(t *testing.T) {
	for _, release := range []func(*Watch, *Trap){func(_ *Watch, trap *Trap) { trap.Release(); trap.Cut() }, func(w *Watch, _ *Trap) { w.Close() }} {
		f, e, w, trap := held(t, Request)
		f.connect().play(get, got)
		release(w, trap)
		e.expect(e.store, get)
		e.play("", got, resp("PING"), ok)
		wantSteps(t, w, "GET", "GET #2")
		if steps, last := w.Activity(); steps != 2 || last.IsZero() {
			t.Errorf("Activity is %d, %v", steps, last)
		}
	}
}

func TestLaterRequestsReachTheStoreWhileAReplyIsHeld(t *testing.T) {
	_, e, _, trap := held(t, Reply)
	e.play(get)
	send(e.store, ok)
	trap.Release()
	e.expect(e.vendor, got+ok)
}

func TestATrapSpringsOnlyOnItsStep(t *testing.T) {
	f := newFake(t, "redis")
	e, w := f.connect(), f.Watch(event)
	disarmed, second := w.Trap(first("EVALSHA"), Request), first("EVALSHA")
	second.Nth = 2
	trap := w.Trap(second, Reply)
	disarmed.Cut()
	script := resp("EVALSHA", "abc", "1", event)
	e.play(script, ok, resp("EVALSHA", "abc", "1", other), ok, script, "-NOSCRIPT\r\n", script)
	send(e.store, ok)
	await(t, trap.Sprung(), "the trap")
	if disarmed.Release() {
		t.Error("a disarmed trap sprang")
	}
}

func TestOneRoundTripOfSeveralWatches(t *testing.T) {
	f := newFake(t, "redis")
	e := f.connect()
	traps := []*Trap{f.Watch(event).Trap(first("MGET"), Request), f.Watch(other).Trap(first("MGET"), Request)}
	send(e.vendor, resp("MGET", event, other))
	for _, trap := range traps {
		await(t, trap.Sprung(), "the trap")
	}
	traps[0].Release()
	traps[1].Cut()
	e.expectEnd(e.store)
}

func TestTrappingAStepWithoutAMark(t *testing.T) {
	f := newFake(t, "redis")
	e, rest := f.connect(), f.WatchRest()
	f.Watch(event)
	step := Step{Store: "DB", Statement: "GET", Nth: 1, Shown: Nowhere}
	before, after := rest.Trap(step, Request), rest.Trap(step, Reply)
	e.play(get, got)
	send(e.vendor, resp("GET", "hashed"))
	await(t, before.Sprung(), "the request's trap")
	before.Release()
	e.expect(e.store, resp("GET", "hashed"))
	send(e.store, got)
	await(t, after.Sprung(), "the reply's trap")
	wantSteps(t, rest, "GET (nowhere)")
}

func TestOutage(t *testing.T) {
	f := newFake(t, "tcp")
	f.Outage(true)
	ends{t: t}.expectEnd(f.dial())
	f.Outage(false)
	e := f.connect()
	if got := f.Unused(); !slices.Equal(got, []string{"DB"}) {
		t.Errorf("Unused is %v before any round trip", got)
	}
	if e.play("a", "b"); f.Unused() != nil {
		t.Errorf("Unused is %v after a round trip", f.Unused())
	}
}

func TestALargeReplyIsHeldWholeAndStreamed(t *testing.T) {
	f := newFake(t, "redis")
	e, piece := f.connect(), []byte(strings.Repeat("x", 1<<20))
	trap := f.Watch(event).Trap(first("GET"), Reply)
	e.play(get)
	sent := meanwhile(func() error {
		send(e.store, "$67108864\r\n")
		for range 64 {
			must(e.store.Write(piece))
		}
		return nil
	})
	await(t, trap.Sprung(), "the trap")
	var before, during runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	trap.Release()
	must(io.CopyN(io.Discard, e.vendor, 64<<20))
	<-sent
	runtime.GC()
	runtime.ReadMemStats(&during) // the reply still lacks its line ending
	if grown := int64(during.HeapAlloc) - int64(before.HeapAlloc); grown > 8<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}
