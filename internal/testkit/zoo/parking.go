package zoo

import (
	"errors"

	"github.com/xquare/conformance/internal/testkit/zoo/store"
)

const parked store.Table[[]event] = "parked"

// parking holds a voucher's events back, durably, until its voucher.issued has come.
type parking struct {
	room      int  // for each voucher; 0 is no limit
	volatile  bool // what is parked does not outlive the process
	unchecked bool // parked events skip the duplicate check
	unnoted   bool // the id of a parked event is forgotten once it is booked
}

func (p parking) install(r *receiver) {
	lot := parked
	if p.volatile {
		lot += store.Table[[]event](newID())
	}
	r.handle = func(d *delivery) int {
		return statusOf(r.db.Try(func(tx *store.Tx) error {
			waiting := lot.Get(tx, d.subject())
			if d.Type != issued && !accounts.Get(tx, d.subject()).Issued {
				if p.room == 0 || len(waiting) < p.room {
					lot.Put(tx, d.subject(), append(waiting, d.event))
				}
				return nil
			}
			err := r.onceIn(tx, d.ID, d.event)
			for _, e := range waiting {
				if p.unchecked {
					processed.Delete(tx, e.ID)
				}
				err = errors.Join(err, r.onceIn(tx, e.ID, e))
			}
			if p.unnoted {
				for _, e := range waiting {
					processed.Delete(tx, e.ID)
				}
			}
			lot.Delete(tx, d.subject())
			return err
		}))
	}
}
