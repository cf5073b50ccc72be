package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"runtime/debug"
	"strconv"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

func damaged(cause any) error {
	return fmt.Errorf("is damaged (%.200s); restore it, or name another file", fmt.Sprint(cause))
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
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: lockPatience})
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
		return inspectPages(tx)
	})
}

// inspectPages runs bbolt's own check. That has a goroutine of its own, where a fault would end the
// process, and it trusts the lengths on a page. So it comes last, after those have been tried here.
func inspectPages(tx *bolt.Tx) error {
	pages := int(tx.Size()) / tx.DB().Info().PageSize
	for id := 2; id < pages; id++ { // after the two header pages
		page, err := tx.Page(id)
		if err != nil {
			return damaged(err)
		}
		if page.Type != "free" {
			if id += page.OverflowCount; id >= pages {
				return damaged(fmt.Sprintf("page %d runs past the end", page.ID))
			}
		}
	}
	var first error
	for problem := range tx.Check(bolt.WithKVStringer(unread{})) { // it ends only when all have been received
		if first == nil {
			first = damaged(problem)
		}
	}
	return first
}

// unread describes a damaged key or value without touching it.
type unread struct{}

func (unread) KeyToString([]byte) string   { return "?" }
func (unread) ValueToString([]byte) string { return "?" }

func inspectFormat(tx *bolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return errors.New("was not written by xqmock; name another file")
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
				// Get comes down through the branch pages, whose keys ForEach does not read.
				if len(value) < crc32.Size || rows.Get(key) == nil || !bytes.Equal(value[:crc32.Size], checksum(space, table, key, value[crc32.Size:])) {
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
