package store

import "slices"

// Moment is where in a round trip a trap holds it.
type Moment string

const (
	// Request is before the request reaches the store.
	Request Moment = "request"
	// Reply is when the store has done it, and no byte of its reply has returned.
	Reply Moment = "reply"
)

// Trap holds one round trip. If the vendor's side closes meanwhile, the store's side is closed too,
// and a held request is dropped.
type Trap struct {
	set              *Set
	step             Step
	at               Moment
	sprung, released chan struct{}
	link             *link // the one that it holds
	fails            bool  // the request is to get an error
}

// Trap holds the one round trip that equals step, once. Other connections pass meanwhile; what
// follows on the same connection keeps its place in line.
func (w *Watch) Trap(step Step, at Moment) *Trap {
	t := &Trap{set: w.set, step: step, at: at, sprung: make(chan struct{}), released: make(chan struct{})}
	w.set.mu.Lock()
	defer w.set.mu.Unlock()
	if w.closed {
		t.release()
	}
	w.traps = append(w.traps, t)
	return t
}

// Sprung is closed once the trap holds its round trip.
func (t *Trap) Sprung() <-chan struct{} { return t.sprung }

// Release lets the round trip go on, or disarms the trap, and reports whether it ever sprang.
func (t *Trap) Release() (sprung bool) {
	t.set.mu.Lock()
	defer t.set.mu.Unlock()
	t.release()
	return closed(t.sprung)
}

// Cut closes both sides of the held connection: a held request never reaches the store, and a held
// reply never returns. A trap that holds nothing is only disarmed.
func (t *Trap) Cut() {
	t.set.mu.Lock()
	defer t.set.mu.Unlock()
	if t.link != nil {
		t.link.cut()
	}
	t.release()
}

// Fail has PostgreSQL answer the held request with an error, as at a statement timeout, on a connection
// that stays open. Where the request cannot be taken back, its connection is cut.
func (t *Trap) Fail() {
	t.set.mu.Lock()
	defer t.set.mu.Unlock()
	if t.link != nil {
		t.fails = true
	}
	t.release()
}

func (t *Trap) release() {
	if !closed(t.released) {
		close(t.released)
	}
	t.link = nil
}

func (t *Trap) awaits(step Step, at Moment) bool {
	return t.step == step && t.at == at && !closed(t.sprung) && !closed(t.released)
}

func (w *Watch) awaits(step Step, at Moment) bool {
	return slices.ContainsFunc(w.traps, func(t *Trap) bool { return t.awaits(step, at) })
}

func (w *Watch) spring(step Step, at Moment, l *link) (sprung []*Trap) {
	for _, t := range w.traps {
		if t.awaits(step, at) {
			t.link = l
			close(t.sprung)
			sprung = append(sprung, t)
		}
	}
	return sprung
}
