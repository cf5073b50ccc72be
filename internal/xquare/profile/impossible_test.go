package profile_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xquare/conformance/internal/harness"
	"github.com/xquare/conformance/internal/xquare/profile"
	_ "github.com/xquare/conformance/scenarios"
)

var update = flag.Bool("update", false, "write needs.txt anew")

func TestNeedsAreCurrent(t *testing.T) {
	var want strings.Builder
	for _, s := range harness.Suite() {
		want.WriteString(strings.Join(append([]string{s.ID}, harness.ProfileNeeds(s.ID)...), " ") + "\n")
	}
	if *update {
		if err := os.WriteFile("needs.txt", []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile("needs.txt"); err != nil || strings.ReplaceAll(string(got), "\r", "") != want.String() {
		t.Errorf("needs.txt is out of date (%v); run: go test ./internal/xquare/profile -run NeedsAreCurrent -update", err)
	}
}

func TestImpossible(t *testing.T) {
	if lacks := profile.Builtin().Impossible(); lacks != nil {
		t.Errorf("the built-in profile lacks %v", lacks)
	}
	for _, c := range []struct{ profile, lack, scenario string }{
		{"actions: {}", "the action redeemVoucher", "client/clean"},
		{"actions: {}", "the action redeemSponsor", "client/sponsor-clean"},
		{"events: {types: {}}", "any voucher event", "endpoint/duplicate-concurrent"},
		{"signature: {scheme: none}", "a signature", "endpoint/signature"},
		{"times: seconds", "milliseconds in its events", "endpoint/sub-second"},
	} {
		path := filepath.Join(t.TempDir(), "p.yaml")
		if err := os.WriteFile(path, []byte("name: test\n"+c.profile), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := profile.Load("", path)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(p.Impossible(), func(l profile.Lack) bool { return l.What == c.lack && slices.Contains(l.Scenarios, c.scenario) }) {
			t.Errorf("%s: got %v", c.profile, p.Impossible())
		}
	}
}
