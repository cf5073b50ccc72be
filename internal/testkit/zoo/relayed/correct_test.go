//go:build stores

package relayed

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var correct = []member{{
	name: "one-transaction", handle: once, replicas: 2,
}, {
	name: "one-statement",
	handle: func(e event) error {
		const claimed = `WITH claimed AS (INSERT INTO seen (id) VALUES ($6) ON CONFLICT DO NOTHING RETURNING id) `
		return exec(db, claimed+intoBooks+`FROM claimed`+addToRow, append(e.row(), e.ID)...)
	},
}, {
	name: "serializable",
	handle: func(e event) error {
		for {
			err := pgx.BeginTxFunc(always, db, pgx.TxOptions{IsoLevel: pgx.Serializable}, func(tx pgx.Tx) error { return setTotal(tx, e) })
			if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "40001" {
				return err
			}
		}
	},
}, {
	// Its poller takes several events into one transaction.
	name: "inbox", handle: toInbox, workers: 1, work: fromInbox,
}, {
	// It leaves a lost connection to its supervisor, as a Node service does that has no listener for it.
	name: "inbox-that-exits", handle: toInbox, workers: 1, work: exitAfter(0),
}, {
	// It flushes its logs first, and goes on accepting events meanwhile. So no delivery shows that it has died.
	name: "inbox-that-exits-slowly", handle: toInbox, workers: 1, work: exitAfter(600 * time.Millisecond),
}, {
	name: "queue", stores: both, handle: toQueue, workers: 1, work: fromQueue(once),
}, {
	name: "lock-before-table", stores: both, asTCP: true, handle: locked(errBusy, once),
}, {
	// The cache's keys are hashed, and their TTL does not matter.
	name: "cache-before-table", stores: both,
	handle: func(e event) error {
		if rdb.Exists(always, prefix+hashed(e.ID)).Val() > 0 {
			return nil
		}
		err := once(e)
		if err == nil {
			rdb.Set(always, prefix+hashed(e.ID), 1, time.Minute)
		}
		return err
	},
}, {
	name: "lease-with-owner",
	handle: leased(func(tx session, owner string, e event) error {
		if mine, err := changes(tx, `UPDATE seen SET done = true WHERE id = $1 AND owner = $2`, e.ID, owner); !mine {
			return errors.Join(err, errBusy)
		}
		return book(tx, e)
	}),
}, {
	// It has no ids and no transaction: each write is safe to repeat.
	name:    "repeatable-writes",
	observe: `SELECT (SELECT sum(amount) FROM redemptions WHERE code = :voucher_code) AS redeemed, status FROM books WHERE code = :voucher_code`,
	handle: func(e event) error {
		err := exec(db, `INSERT INTO redemptions VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, e.ID, e.code(), e.amount())
		if e.Data.Redemption.Amount = 0; err == nil {
			return book(db, e)
		}
		return err
	},
}, {
	// It copies the voucher from the API, and a periodic job does so again for those that changed last.
	name: "repairs-from-api", handle: func(e event) error { return refresh(e.code()) }, workers: 1,
	work: func() error {
		time.Sleep(400 * time.Millisecond)
		rows, _ := db.Query(always, `SELECT code FROM books ORDER BY note DESC LIMIT 5`)
		codes, err := pgx.CollectRows(rows, pgx.RowTo[string])
		for _, code := range codes {
			err = errors.Join(err, refresh(code))
		}
		return err
	},
}, {
	// Its ids last four days, which the relay shows with no retention hook.
	name: "one-script", stores: onlyRedis, handle: inScript(plain, 96*time.Hour),
}, {
	name: "stores-key-first", key: storeKeyFirst,
}, exitingClient("client-exits-in-the-repeat", 2), exitingClient("client-exits-in-the-next-action", 3), {
	// It is correct, but nothing shows that, and no outage reaches it.
	name: "bypasses-relay", handle: once, bypasses: true, earns: "core",
}}

func fromInbox() error {
	return pgx.BeginFunc(always, db, func(tx pgx.Tx) error {
		rows, _ := tx.Query(always, `UPDATE inbox SET done = true
				WHERE id IN (SELECT id FROM inbox WHERE NOT done ORDER BY place LIMIT 10 FOR UPDATE SKIP LOCKED) RETURNING body`)
		bodies, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
		for _, body := range bodies {
			err = errors.Join(err, book(tx, parse(body)))
		}
		if len(bodies) == 0 {
			return pgx.ErrNoRows
		}
		return err
	})
}

func exitAfter(delay time.Duration) func() error {
	return func() error {
		err := fromInbox()
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			time.Sleep(delay)
			os.Exit(1)
		}
		return err
	}
}

func storeKeyFirst(action string) (key string, err error) {
	const statement = `INSERT INTO actions VALUES ($1, gen_random_uuid()) ON CONFLICT (id) DO UPDATE SET id = $1 RETURNING key`
	err = db.QueryRow(always, statement, action).Scan(&key)
	return key, err
}

// exitingClient reports a lost connection as a failed action, and lives on for that many moments. Each
// action has two: its start, and its success at the API.
func exitingClient(name string, moments int64) member {
	var left atomic.Int64
	pass := func() {
		if left.Add(-1) == 0 {
			os.Exit(1)
		}
	}
	return member{
		name: name,
		key: func(action string) (string, error) {
			pass()
			key, err := storeKeyFirst(action)
			if err != nil {
				left.Store(moments)
			}
			return key, err
		},
		sent: func(string, string) error { pass(); return nil },
	}
}
