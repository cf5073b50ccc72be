package main

import (
	"os"
	"strings"
	"testing"
)

func TestThePackagesFollowTheControlAPI(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if committed, _ := os.ReadFile(name); strings.ReplaceAll(string(committed), "\r\n", "\n") != want {
			t.Errorf("%s is out of date; run `go generate ./packages/generate`", name)
		}
	}
}
