package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
)

// Space is an isolated world: API keys, ledger, billing, endpoints, faults, journal and clock.
type Space struct {
	engine  *Engine
	id      string
	ordinal int
	seed    int64
	loaded  bool // whether an earlier process made it

	mu sync.Mutex // never held across a disk write, a delivery or a fault's wait
	*state
	gone    *Refusal // why the Space no longer works
	open    *batch   // changes that the saver has not taken yet
	unsaved *batch   // the newest batch that is not durable yet
	basis   *batch   // the newest that an attempt has to wait for; see inPassing
	journal journal
	chaos   float64
	stock   []Input
}

// state is all that a reset replaces.
type state struct {
	origin     table[originRow]
	clock      table[clockRow]
	billing    table[Billing]
	apiKeys    table[APIKey]
	vouchers   table[account]
	sponsors   table[account]
	events     table[eventRow]
	scans      table[Scan]
	answers    table[answerRow]
	endpoints  table[Endpoint]
	deliveries table[deliveryRow]
	notices    table[Notice]

	// Look-ups, which follow from the tables.
	apiKeyRows, voucherRows, sponsorRows map[string]int
	guardRows, answerRows                map[digest]int
	deliveryRows                         map[id]int
	outboxes                             map[string]*outbox // by endpoint id, removed ones too
	inService                            []*outbox          // those neither removed nor held, oldest first

	// What lasts only as long as the process.
	claims      map[digest]*claim
	faults      faults
	hints       hints
	settlers    []*settler
	advancedTo  instant
	clockSaved  *batch
	answersPeak int
	stalledTill time.Time
	ctx         context.Context
	cancel      context.CancelFunc
}

type originRow struct {
	Ordinal int
	Seed    int64
	Chaos   *float64 `json:",omitempty"` // nil until SetChaos
}

func newSpace(e *Engine, id string) *Space {
	s := &Space{engine: e, id: id, chaos: e.options.Chaos}
	s.state = s.newState()
	return s
}

func (s *Space) newState() *state {
	st := &state{
		apiKeyRows: map[string]int{}, voucherRows: map[string]int{}, sponsorRows: map[string]int{},
		guardRows: map[digest]int{}, answerRows: map[digest]int{}, deliveryRows: map[id]int{},
		outboxes: map[string]*outbox{}, claims: map[digest]*claim{},
		hints: hints{setbacks: map[digest]setback{}, running: map[digest]*exchange{}},
	}
	st.ctx, st.cancel = context.WithCancel(s.engine.ctx)
	st.origin.name, st.clock.name, st.billing.name = "origin", "clock", "billing"
	st.scans.name, st.notices.name = "scans", "notices"
	st.apiKeys = table[APIKey]{name: "api-keys", index: s.indexAPIKey, unindex: s.unindexAPIKey}
	st.vouchers = accounts("vouchers", st.voucherRows)
	st.sponsors = accounts("sponsors", st.sponsorRows)
	st.events = table[eventRow]{name: "events", index: st.indexGuard, unindex: st.unindexGuard}
	st.answers = table[answerRow]{name: "answers", index: st.indexAnswer, unindex: st.unindexAnswer}
	st.endpoints = table[Endpoint]{name: "endpoints", index: st.indexEndpoint, unindex: st.unindexEndpoint}
	st.deliveries = table[deliveryRow]{name: "deliveries", index: st.indexDelivery, unindex: st.unindexDelivery}
	return st
}

func (s *Space) load() error {
	// A table comes after those that its rows refer to.
	for _, load := range []func(Store, string) error{
		s.origin.load, s.clock.load, s.billing.load, s.apiKeys.load, s.vouchers.load, s.sponsors.load,
		s.events.load, s.scans.load, s.answers.load, s.endpoints.load, s.deliveries.load, s.notices.load,
	} {
		if err := load(s.engine.store, s.id); err != nil {
			return err
		}
	}
	if s.origin.len() != 1 || s.clock.len() != 1 || s.billing.len() != 1 || s.apiKeys.len() == 0 {
		return fmt.Errorf("the Space %s is incomplete", s.id)
	}
	origin := s.origin.only()
	s.ordinal, s.seed, s.chaos, s.loaded = origin.Ordinal, origin.Seed, *cmp.Or(origin.Chaos, &s.chaos), true
	return nil
}

// found writes the rows that every Space has.
func (s *Space) found(origin originRow, speed float64, keys []string) {
	s.origin.add(s, origin)
	s.setClock(instantOf(time.Now()), speed)
	s.billing.add(s, Billing{Payer: true})
	for _, key := range keys {
		s.apiKeys.add(s, APIKey{Key: key, Status: KeyActive})
	}
}

// ID names the Space.
func (s *Space) ID() string { return s.id }

// Seed is what the Space's jitter derives from.
func (s *Space) Seed() int64 { return s.seed }

// update runs a change under the lock, and commits it. A change that fails must have put nothing.
func (s *Space) update(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone != nil {
		return s.gone
	}
	if err := change(); err != nil {
		return err
	}
	return s.commit()
}

// updated is update for a change that makes something.
func updated[T any](s *Space, change func() (T, error)) (made T, err error) {
	err = s.update(func() (err error) {
		made, err = change()
		return err
	})
	if err != nil {
		return *new(T), err
	}
	return made, nil
}

// Reset makes the Space as new, with its clock at the real time. It keeps the speed, the seed, the
// rate of chaos, the API keys (all active again) and the pinned endpoints that are not held.
func (s *Space) Reset() error {
	s.engine.roster.Lock()
	defer s.engine.roster.Unlock()
	defer s.engine.memory.freed(s.size())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone != nil {
		return s.gone
	}
	old, fresh, keys := s.state, s.newState(), s.keyList()
	s.record(Change{Kind: DropSpace}, func() {
		s.retire(fresh)
		s.state = old
		for _, key := range keys {
			s.engine.keys.Store(key, s)
		}
	})
	s.state = fresh
	s.found(old.origin.only(), old.clock.only().Speed, keys)
	s.restock()
	for _, o := range old.inService {
		if e := *old.endpoints.at(o.row); e.Pinned {
			e.Status, e.Failures, e.ResumedAt = EndpointActive, 0, time.Time{}
			s.endpoints.add(s, e)
		}
	}
	if err := s.commit(); err != nil {
		return err
	}
	s.retire(old)
	s.journal.clear()
	s.note(ControlEntry, "The Space was reset.")
	return nil
}

// size counts the rows of the tables that can grow large.
func (s *Space) size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.events.len() + s.answers.len() + s.deliveries.len() + s.journal.len()
}

func (s *Space) delete() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone != nil {
		return s.gone
	}
	s.record(Change{Kind: DropSpace}, func() { s.gone = nil })
	s.gone = missing("Space", s.id)
	if err := s.commit(); err != nil {
		return err
	}
	for _, key := range s.keyList() {
		s.engine.keys.Delete(key)
	}
	s.retire(s.state)
	s.state = s.newState() // whoever still holds the Space does not hold its memory
	s.cancel()
	s.journal.clear()
	return nil
}

// retire ends whatever waits on a state that is no longer in use.
func (s *Space) retire(st *state) {
	st.cancel()
	for _, o := range st.inService {
		o.sleep()
	}
	st.endSettlers(s.interrupted())
	s.journal.wake()
}

// current tells whether work that began on st may still change the Space.
func (s *Space) current(st *state) bool { return s.state == st && s.gone == nil && st.ctx.Err() == nil }

func (s *Space) interrupted() *Refusal {
	return refuse(Unavailable, "The Space was reset or deleted, or the mock was stopped, before this request had finished.")
}
