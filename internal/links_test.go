package internal_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link       = regexp.MustCompile(`\]\(([^):]+)\)`) // with no colon, so no URL
	heading    = regexp.MustCompile(`(?m)^#+ (.+)`)
	notInASlug = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksInMarkdownResolve(t *testing.T) {
	repo := os.DirFS("..")
	prose := map[string]string{}
	err := fs.WalkDir(repo, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "dist"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			var text []byte
			text, err = fs.ReadFile(repo, name)
			prose[name] = codeBlock.ReplaceAllString(string(text), "")
		}
		return err
	})
	if err != nil || !link.MatchString(prose["README.md"]) {
		t.Fatalf("found no link in README.md: %v", err)
	}
	for page, text := range prose {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := page
			file, anchor, _ := strings.Cut(match[1], "#")
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(repo, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, match[1])
			} else if anchor != "" && !slices.Contains(anchors(prose[target]), anchor) {
				t.Errorf("%s links to %s, and %s has no such heading", page, match[1], target)
			}
		}
	}
}

// anchors are those that GitHub gives a page's headings.
func anchors(text string) (slugs []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInASlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}
