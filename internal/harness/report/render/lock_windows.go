package render

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lock holds a file open that it shares with nobody. Windows deletes it when the process ends.
func lock(dir string) (unlock func(), err error) {
	name, err := windows.UTF16PtrFromString(filepath.Join(dir, ".lock"))
	if err != nil {
		return nil, err
	}
	file, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, errInUse
	}
	return func() { _ = windows.CloseHandle(file) }, err
}
