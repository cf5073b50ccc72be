package engine

import "strconv"

// repeats answers a call whose key is known: in progress, reused or replayed.
func (x *exchange) repeats() bool {
	if !x.keyed {
		return false
	}
	x.recall()
	if running := x.space.claims[x.key]; running != nil {
		if running.Request != x.own.Request && x.settings.OtherBodyInProgress != "in_progress" {
			x.reused(running)
			return true
		}
		x.refuse(refuse(InProgress, "The first request under this idempotency key has not finished. Try again under the same key."))
		x.out.Disposition, x.out.RetryAfter = Running, strconv.Itoa(x.settings.InProgressRetryAfter)
		return true
	}
	kept := x.space.keptAnswer(x.key, x.arrived)
	switch {
	case kept == nil:
		return false
	case !x.isRequest(kept.Request):
		x.reused(new(kept.claim))
	default:
		x.replay(*kept)
	}
	x.commit()
	return true
}

func (x *exchange) reused(rival *claim) {
	x.refuse(refuse(KeyReused, "This idempotency key was used for a different request."))
	x.out.Disposition, x.rival = Reused, rival
}

func (x *exchange) replay(kept answerRow) {
	x.out = Outcome{Status: kept.Status, Body: kept.Body, Code: kept.Code, ContentType: kept.ContentType, Disposition: Replayed}
	if x.settings.WindowFrom == "replay" {
		kept.From = x.arrived
		x.space.keep(kept)
	}
	if x.Steer == nil {
		if x.fault = x.space.strike(x.Call, true); x.fault != nil {
			x.out.Break = x.fault.Action
		}
	}
}
