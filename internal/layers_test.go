// Package internal_test holds the directions in which packages may import one another.
package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/xquare/conformance/"

func TestImportDirections(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	platform := []string{"internal/engine", "internal/profile", "internal/server", "internal/stage", "mock", "spec"}
	ginkgo := []string{"github.com/onsi"}
	forbidden := map[string][]string{
		"internal/engine":  {"internal/profile", "internal/server", "spec", "github.com/getkin"},
		"internal/profile": {"internal/server", "internal/stage"},
		"internal/server":  {"internal/stage", "internal/rules"},
		"internal/stage":   append([]string{"internal/server/control", "internal/suite", "scenarios"}, ginkgo...),
		"internal/history": platform,
		"internal/books":   platform,
		"internal/catalog": platform,
		"internal/rules":   platform,
		"internal/report":  platform,
		"internal/zoo":     append([]string{"internal/rules", "internal/books"}, platform...),
		"examples/go":      append([]string{"internal/rules", "internal/books"}, platform...),
		"mock":             ginkgo,
		"cmd/xqmock":       ginkgo,
	}
	within := func(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }
	checked := map[string]bool{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		paths := strings.Fields(line)
		for root, banned := range forbidden {
			if !within(paths[0], root) {
				continue
			}
			checked[root] = true
			for _, dep := range paths[1:] {
				if slices.ContainsFunc(banned, func(b string) bool { return within(dep, b) }) {
					t.Errorf("%s depends on %s", paths[0], dep)
				}
			}
		}
	}
	for root := range forbidden {
		if !checked[root] {
			t.Errorf("no package is under %s", root)
		}
	}
}
