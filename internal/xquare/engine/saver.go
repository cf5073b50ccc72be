package engine

import "sync"

// saver writes the open batches of all Spaces in one transaction. Whatever arrives during a
// write shares the next one.
type saver struct {
	mu      sync.Mutex
	waiting []*Space
	running bool
	store   Store
	work    *sync.WaitGroup
}

func (v *saver) enqueue(s *Space) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.waiting = append(v.waiting, s)
	if !v.running {
		v.running = true
		v.work.Go(v.run)
	}
}

func (v *saver) run() {
	for {
		v.mu.Lock()
		spaces := v.waiting
		v.waiting, v.running = nil, len(spaces) > 0
		v.mu.Unlock()
		if len(spaces) == 0 {
			return
		}
		v.save(spaces)
	}
}

func (v *saver) save(spaces []*Space) {
	var changes []Change
	batches := map[*Space]*batch{}
	for _, s := range spaces {
		s.mu.Lock()
		if s.open != nil && batches[s] == nil { // after a failure, a Space may be listed in vain or twice
			changes = append(changes, s.open.changes...)
			batches[s], s.open = s.open, nil
		}
		s.mu.Unlock()
	}
	if len(batches) == 0 {
		return
	}
	err := v.store.Save(changes)
	for s, b := range batches {
		s.saved(b, err)
	}
}
