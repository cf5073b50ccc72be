package till

import (
	"database/sql"
	"errors"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// retention is how long an event's id is remembered. The contract asks for 3 days; the rest is
// for a delivery that somebody resends by hand.
const retention = 30 * 24 * time.Hour

// A subject is a voucher's code or a sponsor's id. Times are Unix nanoseconds.
const schema = `
CREATE TABLE IF NOT EXISTS processed (event_id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vouchers (code TEXT PRIMARY KEY, status TEXT NOT NULL, as_of INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS redemptions (subject TEXT, id TEXT, amount INTEGER NOT NULL, PRIMARY KEY (subject, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notices (subject TEXT NOT NULL, event_type TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS notices_by_subject ON notices (subject);`

// Books is the vendor's database. Several processes may have it open at once.
type Books struct {
	db     *sql.DB
	offset atomic.Int64 // of its clock from real time; only the clock hook sets it
}

// Open opens the database at path, and creates it if need be.
func Open(path string) (*Books, error) {
	db, err := sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=synchronous(full)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and queueing here is cheaper than polling its lock

	// Switching a new file to WAL ignores busy_timeout, so processes that start together take turns.
	for range 100 {
		_, err = db.Exec("PRAGMA journal_mode = wal;" + schema)
		if e, ok := errors.AsType[*sqlite.Error](err); !ok || e.Code()&0xff != sqlite3.SQLITE_BUSY {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &Books{db: db}, nil
}

// Close closes the database.
func (b *Books) Close() error { return b.db.Close() }

func (b *Books) now() time.Time { return time.Now().Add(time.Duration(b.offset.Load())) }

// apply gives an event its effect, once. The id and the effect commit together: a copy finds both
// or neither, and a failure or a crash leaves nothing that would turn the retry away.
func (b *Books) apply(e event) error {
	tx, err := b.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit

	claim, err := tx.Exec(`INSERT INTO processed VALUES (?, ?) ON CONFLICT DO NOTHING`, e.ID, b.now().Add(retention).UnixNano())
	if err != nil {
		return err
	}
	if fresh, err := claim.RowsAffected(); err != nil || fresh == 0 {
		return err
	}

	// Events come in any order. Only the status is guarded by time: a late redemption still counts.
	if v := e.Data.Voucher; v != nil {
		if _, err := tx.Exec(`
			INSERT INTO vouchers VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET status = excluded.status, as_of = excluded.as_of WHERE excluded.as_of > as_of`,
			v.Code, v.Status, e.CreatedAt.UnixNano()); err != nil {
			return err
		}
	}
	if r := e.Data.Redemption; r != nil {
		if _, err := tx.Exec(bookRedemption, e.subject(), r.ID, r.Amount); err != nil {
			return err
		}
	}

	// A notice to the customer stands for any effect that must not be repeated.
	if _, err := tx.Exec(`INSERT INTO notices VALUES (?, ?)`, e.subject(), e.Type); err != nil {
		return err
	}
	return tx.Commit()
}

// The answer to our own call and its event name the same redemption. Whichever is first books it.
const bookRedemption = `INSERT INTO redemptions VALUES (?, ?, ?) ON CONFLICT DO NOTHING`

func (b *Books) book(subject string, r redemption) error {
	_, err := b.db.Exec(bookRedemption, subject, r.ID, r.Amount)
	return err
}

// sweep forgets the ids whose time is up.
func (b *Books) sweep() error {
	_, err := b.db.Exec(`DELETE FROM processed WHERE expires_at <= ?`, b.now().UnixNano())
	return err
}

func (b *Books) sweepHourly() {
	for range time.Tick(time.Hour) {
		if err := b.sweep(); err != nil {
			log.Printf("sweep: %v", err)
		}
	}
}
