//go:build unix

package render

import (
	"errors"
	"os"
	"syscall"
)

// lock locks the folder itself, so that it leaves no file behind. A file system that has no locks stops no run.
func lock(dir string) (unlock func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		f.Close()
		return nil, errInUse
	}
	return func() {
		_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) // a child that is just starting shares the descriptor
		f.Close()
	}, nil
}
