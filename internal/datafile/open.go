package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lockPatience is long enough for a mock that was just killed to let go of the file.
const lockPatience = 300 * time.Millisecond

var errForeign = errors.New("was not written by xqmock; name another file")

// Open opens a data file, or makes it. A file that is locked, damaged, someone else's or of a
// newer format is refused, and not written to.
func Open(path string) (*File, error) {
	db, err := open(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errors.New("is locked by another process; stop the mock that uses it, or name another file")
	} else if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot be opened: %w", cause.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("the data file %s %w", path, err)
	}
	return &File{db}, nil
}

func open(path string) (*bolt.DB, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file")
	} else if err == nil && info.Size() > 0 {
		if err := inspect(path, info.Size()); err != nil {
			return nil, err
		}
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockPatience, FreelistType: bolt.FreelistMapType})
	if err != nil {
		return nil, fmt.Errorf("cannot be opened: %w", err)
	}
	var blank bool
	err = db.View(func(tx *bolt.Tx) error { blank = tx.Bucket(metaBucket) == nil; return nil })
	if err == nil && blank {
		err = db.Update(lay)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot be written: %w", err), db.Close())
	}
	return db, nil
}

func lay(tx *bolt.Tx) error {
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	_, err = tx.CreateBucket(spacesBucket)
	return errors.Join(err, meta.Put(formatKey, []byte(strconv.Itoa(Format))))
}

func damaged(cause any) error {
	return fmt.Errorf("is damaged (%v); restore it, or name another file", cause)
}

// inspect reads all of an existing file, and cannot write to it.
func inspect(path string, size int64) (err error) {
	// bbolt panics on a bad page, and faults on a page beyond the file's end.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockPatience})
	if _, unopened := errors.AsType[*fs.PathError](err); unopened || errors.Is(err, bolterrors.ErrTimeout) {
		return err
	} else if err != nil {
		return fmt.Errorf("was not written by xqmock, or is damaged at its start (%w); name another file", err)
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		if tx.Size() > size {
			return damaged(fmt.Sprintf("cut short at %d of %d bytes", size, tx.Size()))
		}
		if name, _ := tx.Cursor().First(); name != nil { // else a mock was killed just as it made the file
			if err := inspectFormat(tx); err != nil {
				return err
			}
			if err := inspectRows(tx.Bucket(spacesBucket)); err != nil {
				return damaged(err)
			}
		}
		var first error
		for problem := range tx.Check() { // its goroutine ends only when all have been read
			if first == nil {
				first = damaged(problem)
			}
		}
		return first
	})
}

func inspectFormat(tx *bolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return errForeign
	}
	switch format, _ := strconv.Atoi(string(meta.Get(formatKey))); {
	case format > Format:
		return fmt.Errorf("has format %d, and this xqmock knows only format %d; use a newer xqmock, or name another file", format, Format)
	case format < 1 || tx.Bucket(spacesBucket) == nil:
		return damaged("its format's version or its Spaces are missing")
	}
	return nil
}

func inspectRows(spaces *bolt.Bucket) error {
	return eachBucket(spaces, func(space []byte, tables *bolt.Bucket) error {
		return eachBucket(tables, func(table []byte, rows *bolt.Bucket) error {
			return rows.ForEach(func(key, value []byte) error {
				if len(value) < crc32.Size || !bytes.Equal(value[:crc32.Size], checksum(space, table, key, value[crc32.Size:])) {
					return fmt.Errorf("a row of %.40q in the Space %.40q fails its checksum", table, space)
				}
				return nil
			})
		})
	})
}

func eachBucket(parent *bolt.Bucket, visit func(name []byte, b *bolt.Bucket) error) error {
	return parent.ForEach(func(name, _ []byte) error {
		if b := parent.Bucket(name); b != nil {
			return visit(name, b)
		}
		return fmt.Errorf("%.40q is not a bucket", name)
	})
}
