// Package store is the zoo's database: tables in memory, made durable by an append-only file.
// A commit survives kill -9, which is all that the harness can do to it, so nothing is synced.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
)

// DB is one file's tables. One process at a time may write to it.
type DB struct {
	mu     sync.Mutex
	file   *os.File
	tables map[string]map[string]json.RawMessage
}

// change sets a row, or deletes it if Value is empty.
type change struct {
	Table string          `json:"t"`
	Key   string          `json:"k"`
	Value json.RawMessage `json:"v,omitempty"`
}

// Open reads the file at path, and creates it if need be.
func Open(path string) (*DB, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	db := &DB{tables: map[string]map[string]json.RawMessage{}}
	for line := range bytes.Lines(text) {
		var commit []change
		if json.Unmarshal(line, &commit) != nil {
			continue // cut short by a kill, so it never committed
		}
		for _, c := range commit {
			db.set(c)
		}
	}
	db.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return db, err
}

// Close closes the file.
func (db *DB) Close() error { return db.file.Close() }

func (db *DB) set(c change) {
	switch {
	case c.Value == nil:
		delete(db.tables[c.Table], c.Key)
	case db.tables[c.Table] == nil:
		db.tables[c.Table] = map[string]json.RawMessage{c.Key: c.Value}
	default:
		db.tables[c.Table][c.Key] = c.Value
	}
}

// Tx is a transaction. Transactions run one at a time.
type Tx struct {
	db         *DB
	redo, undo []change
}

// Try runs f and commits all that it wrote, or nothing if it returns an error.
// A file that cannot be written is a panic: a zoo member has only the faults that it declares.
func (db *DB) Try(f func(*Tx) error) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	tx := &Tx{db: db}
	if err := f(tx); err != nil {
		for _, c := range slices.Backward(tx.undo) {
			db.set(c)
		}
		return err
	}
	if len(tx.redo) > 0 {
		// The line break comes first, to part this commit from one that was cut short.
		must(db.file.Write(append([]byte("\n"), must(json.Marshal(tx.redo))...)))
	}
	return nil
}

// Do is Try for work that cannot fail.
func (db *DB) Do(f func(*Tx)) {
	_ = db.Try(func(tx *Tx) error { f(tx); return nil })
}

func (tx *Tx) write(c change) {
	tx.undo = append(tx.undo, change{c.Table, c.Key, tx.db.tables[c.Table][c.Key]})
	tx.redo = append(tx.redo, c)
	tx.db.set(c)
}

// Table names a table whose rows are of type V, as encoding/json sees it.
type Table[V any] string

// Has reports whether the row exists.
func (t Table[V]) Has(tx *Tx, key string) bool { return tx.db.tables[string(t)][key] != nil }

// Get returns the row, or the zero value.
func (t Table[V]) Get(tx *Tx, key string) (v V) {
	if raw := tx.db.tables[string(t)][key]; raw != nil {
		must(0, json.Unmarshal(raw, &v))
	}
	return v
}

// Read is Get in a transaction of its own.
func (t Table[V]) Read(db *DB, key string) (v V) {
	db.Do(func(tx *Tx) { v = t.Get(tx, key) })
	return v
}

// Put sets the row.
func (t Table[V]) Put(tx *Tx, key string, v V) {
	tx.write(change{string(t), key, must(json.Marshal(v))})
}

// Write is Put in a transaction of its own.
func (t Table[V]) Write(db *DB, key string, v V) { db.Do(func(tx *Tx) { t.Put(tx, key, v) }) }

// Delete removes the row.
func (t Table[V]) Delete(tx *Tx, key string) { tx.write(change{Table: string(t), Key: key}) }

// Keys lists the rows' keys in order.
func (t Table[V]) Keys(tx *Tx) []string { return slices.Sorted(maps.Keys(tx.db.tables[string(t)])) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
