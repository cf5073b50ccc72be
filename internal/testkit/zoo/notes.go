package zoo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// note is a durable value about one action. It is a file, because commands run side by side.
type note string

func (a *action) note(topic string) note {
	return note(fmt.Sprintf("%s-%x", topic, sha256.Sum256([]byte(a.ID))))
}

// read returns the value, or nothing.
func (n note) read() string {
	text, err := os.ReadFile(string(n))
	if !errors.Is(err, fs.ErrNotExist) {
		check(err)
	}
	return string(text)
}

func (n note) write(value string) { check(os.Rename(draft(value), string(n))) }

// establish sets the value unless there is one, and returns the one that stands.
func (n note) establish(value string) string {
	if err := os.Link(draft(value), string(n)); !errors.Is(err, fs.ErrExist) {
		check(err)
	}
	return n.read()
}

func (n note) erase() { check(os.RemoveAll(string(n))) }

func draft(value string) string {
	name := "draft-" + newID()
	check(os.WriteFile(name, []byte(value), 0o600))
	return name
}
