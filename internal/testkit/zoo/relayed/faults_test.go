//go:build stores

package relayed

import (
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	dedupe = "endpoint.dedupe"
	noLoss = "endpoint.no-loss"
)

var inProcess sync.Map // a lock for each event

var onlyConnection = sync.OnceValue(func() *pgx.Conn { return must(db.Acquire(always)).Hijack() })

var faults = []member{{
	// Any error of the insert passes for a unique violation.
	name: "takes-error-for-duplicate", breaks: noLoss, in: "endpoint/stores-cut", names: "INSERT INTO seen",
	handle: func(e event) error {
		duplicate := false
		err := inTransaction(func(tx session) error {
			err := exec(tx, `INSERT INTO seen (id) VALUES ($1)`, e.ID)
			if duplicate = err != nil; duplicate {
				return err
			}
			return book(tx, e)
		})
		if duplicate {
			return nil
		}
		return err
	},
}, {
	// It ignores the error of a write that it can do without, and PostgreSQL rolls back at COMMIT.
	name: "commits-aborted-transaction", breaks: noLoss, in: "endpoint/stores-error", names: "INSERT INTO actions",
	handle: func(e event) error {
		err := inTransaction(func(tx session) error {
			fresh, err := claim(tx, e.ID)
			if fresh {
				err = book(tx, e)
				_ = exec(tx, `INSERT INTO actions (id) VALUES ($1)`, e.ID)
			}
			return err
		})
		if errors.Is(err, pgx.ErrTxCommitRollback) { // most drivers do not report it
			return nil
		}
		return err
	},
}, {
	// BEGIN and COMMIT go through the pool, like any statement. That works until a request waits for a connection.
	name: "transaction-through-pool", breaks: noLoss, in: "endpoint/stores-busy", names: "INSERT INTO books",
	handle: func(e event) error {
		tx := &throughPool{}
		defer tx.release()
		err := exec(tx, "BEGIN")
		if err == nil {
			err = claimThenBook(tx, e.ID, e)
		}
		if err != nil {
			return errors.Join(err, exec(tx, "ROLLBACK"))
		}
		return exec(tx, "COMMIT")
	},
}, {
	// A write whose reply was lost is tried again.
	name: "repeats-write", breaks: dedupe, in: "endpoint/stores-cut", names: "INSERT INTO books",
	handle: func(e event) error {
		return inTransaction(func(tx session) error {
			fresh, err := claim(tx, e.ID)
			if fresh && book(aside, e) != nil {
				return book(aside, e)
			}
			return err
		})
	},
}, {
	// The marker is taken back after any error, though the write may have been made.
	name: "undoes-marker", breaks: dedupe, in: "endpoint/stores-cut", names: "INSERT INTO books", stores: both,
	handle: func(e event) error {
		fresh, err := rdb.SetNX(always, prefix+e.ID, 1, 0).Result()
		if fresh {
			if err = book(db, e); err != nil {
				rdb.Del(always, prefix+e.ID)
			}
		}
		return err
	},
}, {
	name: "books-then-stores-id", breaks: dedupe, in: "endpoint/stores-kill", names: "INSERT INTO books",
	handle: bookAside,
}, {
	// The claim is given back on any error, but a killed process gives nothing back.
	name: "claim-survives-crash", breaks: noLoss, in: "endpoint/stores-kill", names: "INSERT INTO seen",
	handle: func(e event) error {
		fresh, err := claim(db, e.ID)
		if fresh {
			if err = book(db, e); err != nil {
				return errors.Join(err, exec(db, `DELETE FROM seen WHERE id = $1`, e.ID))
			}
		}
		return err
	},
}, {
	// The request's context cancels the work, and the giving back of the claim too.
	name: "claim-survives-hang-up", breaks: noLoss, in: "endpoint/stores-hang-up", names: "INSERT INTO seen",
	handle: func(e event) error {
		fresh, err := claim(db, e.ID)
		if fresh {
			if _, err = db.Exec(e.request, intoBooks+addToRow, e.row()...); err != nil {
				_, _ = db.Exec(e.request, `DELETE FROM seen WHERE id = $1`, e.ID)
			}
		}
		return err
	},
}, {
	name: "answers-before-storing", breaks: noLoss, in: "endpoint/stores-kill", names: "INSERT INTO",
	handle: func(e event) error {
		go persist(once, e)
		return nil
	},
}, {
	name: "queue-pops-first", breaks: noLoss, in: "endpoint/stores-kill", names: "INSERT INTO", stores: both,
	handle: toQueue, workers: 1,
	work: func() error {
		popped, err := rdb.BRPop(always, time.Second, prefix+"queue").Result()
		if err == nil {
			persist(once, parse([]byte(popped[1])))
		}
		return err
	},
}, {
	// Its queue does ten jobs a second, so an event among others waits for longer than settle.
	name: "slow-queue-books-then-stores-id", breaks: dedupe, in: "endpoint/stores-kill", names: "INSERT INTO books", stores: both,
	handle: toQueue, workers: 1,
	work: fromQueue(func(e event) error {
		time.Sleep(100 * time.Millisecond)
		return bookAside(e)
	}),
}, {
	name: "worker-never-reconnects", breaks: noLoss, in: "endpoint/loss-outage", names: "outage", stores: both,
	handle: toQueue, workers: 1,
	work: fromQueue(func(e event) error {
		return pgx.BeginFunc(always, onlyConnection(), func(tx pgx.Tx) error { return claimThenBook(tx, e.ID, e) })
	}),
}, {
	name: "poller-marks-done-first", breaks: noLoss, in: "endpoint/stores-kill", names: "UPDATE inbox",
	handle: toInbox, workers: 1,
	work: func() error {
		var body []byte
		err := db.QueryRow(always, `UPDATE inbox SET done = true WHERE id = (SELECT id FROM inbox WHERE NOT done LIMIT 1) RETURNING body`).Scan(&body)
		if err == nil {
			persist(once, parse(body))
		}
		return err
	},
}, {
	name: "checks-then-inserts", breaks: dedupe, in: "endpoint/stores-copy", names: "SELECT FROM seen",
	handle: func(e event) error { return checkThenBook(db, e.ID, e) },
}, {
	// Neither of the steps that matter shows whose it is.
	name: "marks-hash-then-books", breaks: noLoss, in: "endpoint/stores-cut", names: "SET", stores: both,
	handle: func(e event) error {
		// The driver tries again after a lost reply, and finds its own marker.
		if fresh, err := rdb.SetNX(always, prefix+hashed(e.ID), 1, 0).Result(); !fresh {
			return err
		}
		persist(once, e)
		return nil
	},
}, {
	name: "workers-check-then-insert", breaks: dedupe, in: "endpoint/stores-copy", names: "SELECT FROM seen", stores: both,
	handle: toQueue, workers: 2,
	work: func() error {
		body, err := rdb.BLMove(always, prefix+"queue", prefix+"running", "RIGHT", "LEFT", time.Second).Bytes()
		if err != nil {
			return err
		}
		persist(func(e event) error { return checkThenBook(db, e.ID, e) }, parse(body))
		return rdb.LRem(always, prefix+"running", 1, body).Err()
	},
}, {
	// A copy that finds the lock taken gets a 2xx, while the first may still fail.
	name: "acknowledges-held-copy", breaks: noLoss, in: "endpoint/stores-copy-then-cut", names: "INSERT INTO", stores: both,
	handle: locked(nil, once),
}, {
	name: "acknowledges-held-copy-over-tcp", breaks: noLoss, in: "endpoint/stores-copy-then-cut", names: "a request", stores: both, asTCP: true,
	handle: locked(nil, once),
}, {
	name: "lock-lapses", breaks: dedupe, in: "endpoint/stores-lease", names: "SELECT FROM seen", stores: both,
	handle: locked(errBusy, func(e event) error { return checkThenBook(db, e.ID, e) }),
}, {
	// Another worker takes the job over once its lease has lapsed, and the first finishes it too.
	name: "job-lease-lapses", breaks: dedupe, in: "endpoint/stores-lease", names: "INSERT INTO books",
	handle: toInbox, workers: 2,
	work: func() error {
		var body []byte
		err := db.QueryRow(always, `WITH job AS (SELECT id, body FROM inbox WHERE NOT done AND id NOT IN (SELECT id FROM seen WHERE until > now()) LIMIT 1)
			INSERT INTO seen AS s SELECT id, false, NULL, now() + $1::interval FROM job
			ON CONFLICT (id) DO UPDATE SET until = excluded.until WHERE s.until < now() RETURNING (SELECT body FROM job)`, lease).Scan(&body)
		if err != nil {
			return err
		}
		return inTransaction(func(tx session) error {
			return errors.Join(book(tx, parse(body)), exec(tx, `UPDATE inbox SET done = true WHERE id = $1`, parse(body).ID))
		})
	},
}, {
	name: "locks-inside-one-process", breaks: dedupe, in: "endpoint/stores-replica", names: "SELECT FROM seen", replicas: 2,
	handle: func(e event) error {
		lock, _ := inProcess.LoadOrStore(e.ID, new(sync.Mutex))
		lock.(*sync.Mutex).Lock()
		defer lock.(*sync.Mutex).Unlock()
		return checkThenBook(db, e.ID, e)
	},
}, {
	name: "loses-update", breaks: "endpoint.distinct", in: "endpoint/stores-sibling", names: "SELECT redeemed",
	handle: func(e event) error { return inTransaction(func(tx session) error { return setTotal(tx, e) }) },
}, {
	name: "writes-older-status-last", breaks: "endpoint.order", in: "endpoint/stores-sibling", names: "SELECT redeemed",
	handle: func(e event) error {
		return inTransaction(func(tx session) error {
			return readThenWrite(tx, e, func(_ int64, newer bool) error {
				err := exec(tx, `UPDATE books SET redeemed = redeemed + $2 WHERE code = $1`, e.code(), e.amount())
				if newer && err == nil {
					return setStatus(tx, e, "")
				}
				return err
			})
		})
	},
}, {
	name: "ids-expire-in-an-hour", breaks: "endpoint.retention", in: "endpoint/retention-expiry", names: "Redis keys", stores: onlyRedis,
	handle: inScript(plain, time.Hour),
}, {
	name: "hashed-ids-expire-in-a-day", breaks: "endpoint.retention", in: "endpoint/retention-expiry", names: "Redis keys", stores: onlyRedis,
	handle: func(e event) error {
		rdb.Get(always, prefix+"setting:"+e.Type) // a key that is not the run's own
		return inScript(hashed, 24*time.Hour)(e)
	},
}, {
	name: "stores-key-after-sending", breaks: "client.key-stable", in: "client/stores", names: "INSERT INTO actions",
	key: lookUpOrMake, sent: saveKey,
}, {
	// Two triggers at once each make a key, and the second overwrites the first.
	name: "checks-then-stores-key", breaks: "client.key-stable", in: "client/stores", names: "SELECT key",
	key: func(action string) (string, error) {
		key, err := lookUpOrMake(action)
		if err != nil {
			return "", err
		}
		return key, saveKey(action, key)
	},
}}

// bookAside commits the effect before the id.
func bookAside(e event) error {
	return inTransaction(func(tx session) error {
		if fresh, err := claim(tx, e.ID); !fresh {
			return err
		}
		return book(aside, e)
	})
}

// persist keeps the event in memory until the work succeeds.
func persist(work handler, e event) {
	for work(e) != nil {
		time.Sleep(20 * time.Millisecond)
	}
}
