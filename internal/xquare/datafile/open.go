package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lockPatience is long enough for a mock that was just killed to let go of the file.
const lockPatience = 300 * time.Millisecond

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
	info, err := os.Stat(path)
	fresh := errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file")
	} else if !fresh {
		if err := inspect(path); err != nil {
			return nil, err
		}
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockPatience, FreelistType: bolt.FreelistMapType})
	if err != nil {
		if fresh && !errors.Is(err, bolterrors.ErrTimeout) {
			// A full disk leaves a part of the first pages, which would pass for damage. An empty file is a new one.
			_ = os.Truncate(path, 0)
		}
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
