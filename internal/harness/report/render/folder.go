package render

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/xquare/conformance/internal/harness/report"
)

var (
	runFiles = []string{report.FileName, junitFile, markdownFile, HTMLFile}
	errInUse = errors.New("in use")
)

// Folder is the folder of a run, which no other run can claim until Release or the end of the process.
type Folder struct {
	dir    string
	made   bool
	unlock func()
}

// Claim makes dir and shows that it can be written. It renames an earlier run's files, which would
// pass for new if this run failed, so that no pattern such as *.xml finds them.
func Claim(dir string) (*Folder, error) {
	_, missing := os.Stat(dir)
	probe, err := stage(dir, File{Name: report.FileName})
	if err != nil {
		return nil, err
	}
	_ = os.Remove(probe)
	f := &Folder{dir: dir, made: missing != nil}
	if f.unlock, err = lock(dir); errors.Is(err, errInUse) {
		return nil, fmt.Errorf("another run is writing to %s; wait for it, or choose another folder with --out", dir)
	} else if err != nil {
		return nil, err
	}
	for _, name := range runFiles {
		path := filepath.Join(dir, name)
		if err := os.Rename(path, path+report.Previous); err != nil && !errors.Is(err, fs.ErrNotExist) {
			f.Release()
			return nil, cannotWrite(dir, File{Name: name}, err)
		}
	}
	return f, nil
}

// Write puts report.json and its renderings in the folder, in place of the earlier run's.
func (f *Folder) Write(r *report.Report) error {
	files, err := Renderings(r, false)
	if err != nil {
		return err
	}
	text, err := r.JSON()
	if err != nil {
		return err
	}
	if err := Replace(f.dir, append(files, File{report.FileName, text})...); err != nil {
		return err
	}
	for _, name := range runFiles {
		_ = os.Remove(filepath.Join(f.dir, name+report.Previous))
	}
	return nil
}

// Release lets another run have the folder, and removes it if Claim made it and it is still empty.
func (f *Folder) Release() {
	f.unlock()
	if f.made {
		_ = os.Remove(f.dir)
	}
}
