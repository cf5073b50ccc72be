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
	const harness = "internal/harness/"
	platform := []string{"internal/xquare", harness + "drive", "mock", "spec"}
	verdicts := []string{harness + "judge", harness + "report"}
	ginkgo := []string{"github.com/onsi"}
	forbidden := map[string][]string{
		"internal/xquare":          {"internal/harness", "internal/testkit"},
		"internal/xquare/engine":   {"internal/xquare/profile", "internal/xquare/server", "spec", "github.com/getkin"},
		"internal/xquare/profile":  {"internal/xquare/server"},
		harness + "target":         slices.Concat(platform, verdicts),
		harness + "drive":          slices.Concat([]string{"internal/xquare/server/control", "scenarios"}, verdicts, ginkgo),
		harness + "drive/endpoint": {harness + "drive/client"},
		harness + "drive/client":   {harness + "drive/endpoint"},
		harness + "history":        slices.Concat(platform, verdicts),
		harness + "judge":          append([]string{harness + "report", harness + "target", harness + "config"}, platform...),
		harness + "report":         platform,
		"internal/testkit/zoo":     append([]string{"internal/harness"}, platform...),
		"examples/go":              append([]string{"internal/harness"}, platform...),
		"mock":                     ginkgo,
		"cmd/xqmock":               ginkgo,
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
