package engine

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Store keeps the rows of every Space across restarts.
type Store interface {
	// Spaces lists the ids of the stored Spaces.
	Spaces() ([]string, error)
	// Rows visits one table in the order of its numbers. Each row is a Change.Row as JSON.
	Rows(space, table string, visit func(n int, row []byte) error) error
	// Save makes all the changes durable, in order, or none of them.
	Save(changes []Change) error
}

// ChangeKind is what a Change does.
type ChangeKind int

// The three ways in which stored state changes.
const (
	PutRow    ChangeKind = iota // Row becomes row N of Table
	DropRows                    // Table loses its rows up to and including N
	DropSpace                   // the Space loses all its tables
)

// Change is one mutation of a Space.
type Change struct {
	Kind  ChangeKind
	Space string
	Table string
	N     int
	Row   any
}

// batch is changes that a Space has applied and the Store has not yet saved. Nothing that
// depends on them leaves the process until done is closed without an err.
type batch struct {
	changes []Change
	undo    []func()
	done    chan struct{}
	err     error
}

func (b *batch) wait() error {
	if b == nil {
		return nil
	}
	<-b.done
	return b.err
}

func (b *batch) pending() bool {
	if b == nil {
		return false
	}
	select {
	case <-b.done:
		return false
	default:
		return true
	}
}

// record adds a change to the open batch. undo, if not nil, takes it back should saving fail.
func (s *Space) record(c Change, undo func()) {
	if s.engine.store == nil {
		return
	}
	s.onUndo(undo)
	c.Space = s.id
	s.open.changes, s.basis = append(s.open.changes, c), s.open
}

// inPassing records what became of a delivery. The next attempt does not wait until that is durable,
// which would cost a long advance a write for each retry: a crash only makes the attempt again.
func (s *Space) inPassing(record func()) {
	basis := s.basis
	record()
	s.basis = basis
}

// onUndo adds a step to the taking back of the open batch, which it opens if need be.
func (s *Space) onUndo(undo func()) {
	if s.engine.store == nil {
		return
	}
	if s.open == nil {
		s.open = &batch{done: make(chan struct{})}
		s.unsaved = s.open
		s.engine.saver.enqueue(s)
	}
	if undo != nil {
		s.open.undo = append(s.open.undo, undo)
	}
}

// commit returns once all that the Space has applied is durable, or has been taken back.
// The caller holds the lock, which is let go meanwhile.
func (s *Space) commit() (err error) {
	if b := s.unsaved; b != nil {
		s.unlocked(func() { err = b.wait() })
	}
	return err
}

func (s *Space) unlocked(wait func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	wait()
}

// saved ends a batch. A failure also takes back the open batch, which was built on top of it.
func (s *Space) saved(b *batch, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		if s.unsaved == b {
			s.unsaved = nil
		}
		b.changes, b.undo = nil, nil
		close(b.done)
		return
	}
	refusal := refuse(Unavailable, "Nothing was changed, because the mock could not write its data file: %v.", err)
	for _, failed := range []*batch{s.open, b} {
		if failed == nil {
			continue
		}
		for _, undo := range slices.Backward(failed.undo) {
			undo()
		}
		failed.changes, failed.undo, failed.err = nil, nil, refusal
		close(failed.done)
	}
	s.open, s.unsaved, s.basis = nil, nil, nil
	s.stall(refusal)
}

// load fills the table from the Store.
func (t *table[V]) load(store Store, space string) error {
	return store.Rows(space, t.name, func(n int, data []byte) error {
		var row V
		if err := json.Unmarshal(data, &row); err != nil {
			return fmt.Errorf("row %d of %s in Space %s: %w", n, t.name, space, err)
		}
		if t.last == 0 {
			t.startAt(n)
		}
		if n != t.last+1 {
			return fmt.Errorf("row %d of %s in Space %s is missing", t.last+1, t.name, space)
		}
		t.apply(n, row)
		return nil
	})
}
