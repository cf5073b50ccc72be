package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/platform"
	"github.com/xquare/conformance/internal/xquare/profile"
	"github.com/xquare/conformance/internal/xquare/server"
)

func TestPlatformCommand(t *testing.T) {
	mock, err := server.Start(server.Options{Profile: profile.Builtin()})
	if err != nil {
		t.Fatal(err)
	}
	defer mock.Close()
	run := func(args ...string) (string, error) {
		var out strings.Builder
		command := platformCommand()
		command.SilenceErrors, command.SilenceUsage = true, true
		command.SetOut(&out)
		command.SetErr(new(strings.Builder))
		command.SetArgs(append(args, "--base-url", mock.URL))
		err := command.Execute()
		return out.String(), err
	}
	// With a wrong key, any request would end the run.
	if out, err := run("--api-key", "wrong", "--dry-run"); err != nil || !strings.Contains(out, "issue 2 vouchers") {
		t.Errorf("got %v:\n%s", err, out)
	}
	if out, err := run("--api-key", engine.DefaultAPIKey); err != nil || !strings.Contains(out, " 0 different") {
		t.Errorf("got %v:\n%s", err, out)
	}

	path := filepath.Join(t.TempDir(), "p.yaml")
	if err := os.WriteFile(path, []byte("name: lenient\nsettings: {same_body: json}"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := run("--api-key", engine.DefaultAPIKey, "--profile", path, "--json")
	var got struct{ Results []platform.Result }
	differs := func(r platform.Result) bool { return r.ID == "settings.same_body" && r.Verdict == platform.Differs }
	if !errors.Is(err, errFailed) || json.Unmarshal([]byte(out), &got) != nil || !slices.ContainsFunc(got.Results, differs) {
		t.Errorf("got %v:\n%s", err, out)
	}
}
