package proof

import "github.com/anishathalye/porcupine"

// The model of one voucher and a few idempotency keys, written from the contract and sharing nothing
// with the engine. A POST is three steps within its interval: it claims its key, commits, and frees the key.

const (
	modelKeys    = 4
	modelBalance = 5
	// The statuses of the two injected 5xx tell the model which fault a request met.
	failedBefore = 503
	failedAfter  = 502
)

type stepKind int

const (
	read stepKind = iota
	claim
	commit
	free
)

type step struct {
	kind    stepKind
	request int // from 1
	key     int
	amount  int64
}

type redemption struct {
	amount int64 // 0 if there is none
	status int
	id     string // empty until a caller has seen it
}

type keyState struct {
	owner         int // the request that is in progress
	running       int64
	committed     bool
	answer        redemption // what will be stored when the key is freed
	stored, guard redemption
}

type state struct {
	balance int64
	keys    [modelKeys]keyState
	begun   uint64 // requests that have had their first step
}

var model = porcupine.Model{
	Init: func() any { return state{balance: modelBalance} },
	Step: func(before, input, output any) (bool, any) {
		s, in, got := before.(state), input.(step), output.(answer)
		var ok bool
		switch in.kind {
		case read:
			ok = got.Balance == s.balance
		case claim:
			ok = s.claim(in, got)
		case commit:
			ok = s.commit(in, got)
		case free:
			ok = s.free(in)
		}
		return ok, s
	},
}

func (s *state) claim(in step, got answer) bool {
	s.begun |= 1 << in.request
	k := &s.keys[in.key]
	unseen := got.status == 0 || got.cut
	switch {
	case k.stored.amount == in.amount:
		return unseen || got.replayed && k.sees(k.stored.status, got)
	case k.stored.amount != 0, k.owner != 0 && k.running != in.amount:
		return unseen || got.Error.Code == "idempotency_key_reused"
	case k.owner != 0:
		return unseen || got.Error.Code == "idempotency_request_in_progress"
	}
	k.owner, k.running = in.request, in.amount
	return !got.replayed
}

func (s *state) commit(in step, got answer) bool {
	k := &s.keys[in.key]
	if k.owner != in.request {
		return s.begun&(1<<in.request) != 0
	}
	k.committed = true
	if got.status == 0 || got.status == failedBefore {
		return true
	}
	status := 201
	switch {
	case k.guard.amount != 0 && k.guard.amount != in.amount:
		return got.cut || got.status == failedAfter || got.Error.Code == "idempotency_key_reused"
	case k.guard.amount != 0:
	case in.amount > s.balance:
		status = 422
	default:
		s.balance, k.guard.amount = s.balance-in.amount, in.amount
	}
	if got.status == failedAfter {
		return true
	}
	k.answer = redemption{amount: in.amount, status: status}
	return got.cut || k.sees(status, got)
}

func (s *state) free(in step) bool {
	k := &s.keys[in.key]
	if k.owner != in.request {
		return s.begun&(1<<in.request) != 0
	}
	committed := k.committed
	*k = keyState{stored: k.answer, guard: k.guard}
	return committed
}

// sees checks an answer, and that a key's redemption has one id for good.
func (k *keyState) sees(status int, got answer) bool {
	if status == 201 && k.guard.id == "" {
		k.guard.id = got.ID
	}
	return got.status == status && (status != 201 || got.ID == k.guard.id)
}
