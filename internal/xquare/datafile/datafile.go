// Package datafile keeps the engine's rows in a bbolt file.
//
// The bucket "xqmock" holds the format's version. The bucket "spaces" holds a bucket for each
// Space, which holds a bucket for each table. A row's key is its number, in 8 bytes, big-endian.
// Its value is a checksum, in 4 bytes, and then JSON.
package datafile

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"

	"github.com/xquare/conformance/internal/xquare/engine"
)

// Format is the version of the layout and of the rows' JSON.
const Format = 1

var (
	metaBucket   = []byte("xqmock")
	formatKey    = []byte("format")
	spacesBucket = []byte("spaces")
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
)

// File is an engine.Store.
type File struct{ db *bolt.DB }

// Close releases the file and its lock.
func (f *File) Close() error { return f.db.Close() }

// Spaces implements engine.Store.
func (f *File) Spaces() (ids []string, err error) {
	err = f.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket(spacesBucket).ForEachBucket(func(id []byte) error {
			ids = append(ids, string(id))
			return nil
		})
	})
	return ids, err
}

// Rows implements engine.Store.
func (f *File) Rows(space, table string, visit func(n int, row []byte) error) error {
	return f.db.View(func(tx *bolt.Tx) error {
		rows := tx.Bucket(spacesBucket).Bucket([]byte(space)).Bucket([]byte(table))
		if rows == nil {
			return nil
		}
		return rows.ForEach(func(key, value []byte) error { return visit(number(key), value[crc32.Size:]) })
	})
}

type place struct {
	space, table string
	n            int
}

// Save implements engine.Store. It returns after the file has been synced.
func (f *File) Save(changes []engine.Change) error {
	// A busy voucher's row is put many times in a batch, and only the last counts.
	last := make(map[place]int, len(changes))
	for i, c := range changes {
		if c.Kind == engine.PutRow {
			last[place{c.Space, c.Table, c.N}] = i
		}
	}
	return f.db.Update(func(tx *bolt.Tx) error {
		spaces := tx.Bucket(spacesBucket)
		for i, c := range changes {
			if c.Kind == engine.PutRow && last[place{c.Space, c.Table, c.N}] != i {
				continue
			}
			if err := apply(spaces, c); err != nil {
				return err
			}
		}
		return nil
	})
}

func apply(spaces *bolt.Bucket, c engine.Change) error {
	space, err := bucket(spaces, c.Space)
	if err != nil {
		return err
	}
	if c.Kind == engine.DropSpace {
		return spaces.DeleteBucket([]byte(c.Space))
	}
	rows, err := bucket(space, c.Table)
	if err != nil {
		return err
	}
	if c.Kind == engine.DropRows {
		return dropThrough(rows, c.N)
	}
	data, err := json.Marshal(c.Row)
	if err != nil {
		return err
	}
	key := keyOf(c.N)
	rows.FillPercent = 0.95 // rows are appended, so pages need little room to spare
	return rows.Put(key, append(checksum([]byte(c.Space), []byte(c.Table), key, data), data...))
}

func bucket(parent *bolt.Bucket, name string) (*bolt.Bucket, error) {
	if b := parent.Bucket([]byte(name)); b != nil {
		return b, nil
	}
	return parent.CreateBucket([]byte(name))
}

// dropThrough counts, because a cursor that deletes as it goes skips rows. A table has no gaps.
func dropThrough(rows *bolt.Bucket, last int) error {
	first, _ := rows.Cursor().First()
	if first == nil {
		return nil
	}
	for n := number(first); n <= last; n++ {
		if err := rows.Delete(keyOf(n)); err != nil {
			return err
		}
	}
	return nil
}

func keyOf(n int) []byte    { return binary.BigEndian.AppendUint64(nil, uint64(n)) }
func number(key []byte) int { return int(binary.BigEndian.Uint64(key)) }

// checksum covers a row and its place. bbolt itself has checksums only for its two header pages.
func checksum(parts ...[]byte) []byte {
	var sum uint32
	for _, part := range parts {
		sum = crc32.Update(sum, castagnoli, part)
	}
	return binary.BigEndian.AppendUint32(nil, sum)
}
