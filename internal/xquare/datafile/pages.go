package datafile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"os"

	bolt "go.etcd.io/bbolt"
)

// This file reads a few fields of bbolt's format, to find damage that bbolt has no call to report.
// TestADamagedFileIsRefusedOrReadsAsBefore has a case for each. Without these checks:
//
//   - a bad newest header is accepted, and the last commit is gone although it was answered;
//   - a bad list of free pages makes bbolt panic while it holds the file's lock, which it then keeps;
//   - a loop of pages takes all the machine's memory.

// The fields are in the machine's byte order.
const (
	pageHeader    = 16 // id 8, flags 2, count 2, overflow 4
	metaFields    = 56 // of a header page, followed by their FNV-1a
	metaFreeList  = 32 // the id of the page that lists the free ones
	metaTx        = 48
	freeListFlag  = 0x10
	branchElement = 16 // which ends with the id of a child page
	maxDepth      = 32 // of a tree; a billion rows need 6
)

var native = binary.NativeEndian

// inspectHeaders wants both header pages whole: bbolt would fall back on the older, and silently
// drop the last transaction.
func inspectHeaders(tx *bolt.Tx, file *os.File) error {
	size := uint64(tx.DB().Info().PageSize)
	raw, pages := make([]byte, size), uint64(tx.Size())/size
	body := raw[pageHeader:]
	if _, err := file.ReadAt(raw, int64((pages-1)*size)); err != nil {
		return damaged("it is cut short")
	}
	var freeList uint64
	for id := range uint64(2) {
		_, err := file.ReadAt(raw, int64(id*size))
		sum := fnv.New64a()
		if sum.Write(body[:metaFields]); err != nil || sum.Sum64() != native.Uint64(body[metaFields:]) {
			return damaged(fmt.Sprintf("header page %d fails its checksum", id))
		}
		if native.Uint64(body[metaTx:]) == uint64(tx.ID()) {
			freeList = native.Uint64(body[metaFreeList:])
		}
	}
	if freeList >= pages { // another program's, which chose to keep no such list
		return errForeign
	}
	_, err := file.ReadAt(raw, int64(freeList*size))
	count, span := uint64(native.Uint16(raw[10:])), uint64(native.Uint32(raw[12:]))+1
	if count == math.MaxUint16 { // the true count is then the first item
		count = native.Uint64(body)
	}
	if err != nil || native.Uint16(raw[8:]) != freeListFlag || freeList+span > pages || count > (span*size-pageHeader)/8 {
		return damaged("its list of free pages is unreadable")
	}
	return nil
}

// inspectPages wants the pages to form trees: bbolt would follow a loop for ever.
func inspectPages(tx *bolt.Tx, file *os.File) error {
	size := tx.DB().Info().PageSize
	pages, parents, raw := int(tx.Size())/size, map[int]int{}, make([]byte, size)
	for id := 2; id < pages; id++ {
		page, err := tx.Page(id)
		if err == nil && page.Type == "branch" {
			_, err = file.ReadAt(raw, int64(id)*int64(size))
		}
		switch body := raw[pageHeader:]; {
		case err != nil:
			return err
		case page.Type == "free":
			continue
		case page.Type == "branch":
			for i := range min(page.Count, len(body)/branchElement) {
				child := int(native.Uint64(body[(i+1)*branchElement-8:]))
				if parents[child] != 0 || child < 2 || child >= pages {
					return fmt.Errorf("page %d leads to a wrong page", id)
				}
				parents[child] = id
			}
		case page.Type != "leaf" && page.Type != "freelist":
			return fmt.Errorf("page %d is of no known kind", id)
		}
		if id += page.OverflowCount; id >= pages {
			return fmt.Errorf("page %d runs past the end", page.ID)
		}
	}
	for id := range parents {
		for depth := 0; id != 0; id, depth = parents[id], depth+1 {
			if depth > maxDepth {
				return errors.New("its pages form a loop")
			}
		}
	}
	return nil
}

// crossCheck is bbolt's own check, which also covers the list of free pages. It has a goroutine
// of its own, where a fault would end the process, so it comes after all has been read once.
func crossCheck(tx *bolt.Tx) (first error) {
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
