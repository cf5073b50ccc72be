package review

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/xquare/conformance/internal/harness/report"
)

// ReviewAll reviews each file, and the reports in each folder. A path that yields none is unreadable.
func (rv Reviewer) ReviewAll(paths []string) []Review {
	var reviews []Review
	seen := map[string]bool{}
	for _, path := range paths {
		own := filepath.Join(path, report.FileName)
		for _, file := range find(path) {
			whole, _ := filepath.Abs(report.Locate(file))
			if seen[whole] {
				continue
			}
			seen[whole] = true
			// A report's own folder may hold the JSON of other programs.
			if v := rv.Review(file); !v.otherFile || filepath.Base(file) == report.FileName || !exists(own) {
				reviews = append(reviews, v)
			}
		}
	}
	return reviews
}

// find returns any JSON file in a folder, and every report.json below it. It also returns a subfolder
// that cannot be listed, or whose last run wrote no report, so that the review says so.
func find(path string) []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(path, name)
		inside := filepath.Join(file, report.FileName)
		switch {
		case err != nil, !entry.IsDir() && filepath.Dir(name) == "." && strings.EqualFold(filepath.Ext(name), ".json"):
			files = append(files, file)
		case (entry.IsDir() || entry.Type() == fs.ModeSymlink) && (exists(inside) || exists(inside+report.Previous)):
			files = append(files, inside)
		}
		return nil
	})
	if len(files) == 0 {
		return []string{path}
	}
	return files
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
