package review

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/reporttest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, path string, text []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAPolicyDecides(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	run := reporttest.Passing(t)
	saveAs := func(name string, r *report.Report) { save(t, in(name), must(r.JSON())) }
	saveAs("unsigned", report.Build(run))
	for _, signer := range []string{"onboarding", "vendor"} {
		must(report.WriteKeyPair(in(signer+".key"), in(signer+".pub")))
		r := report.Build(run)
		if err := r.Sign(must(report.LoadPrivateKey(in(signer + ".key")))); err != nil {
			t.Fatal(err)
		}
		saveAs(signer, r)
	}
	failing := report.Build(reporttest.Failing(t))
	saveAs("failing", failing)
	failing.Certification.Endpoint = report.Full
	saveAs("forged", failing)

	const core = "require: {endpoint: core}\n"
	for _, c := range []struct {
		report, policy string
		age            time.Duration
		status         Status
		reason         string
	}{
		{"unsigned", core, 0, Accepted, ""},
		{"unsigned", "\ufeffrequire:\r\n  endpoint: Full\r\n  client: none\r\n", 0, Accepted, ""},
		{"failing", core, 0, Refused, "the endpoint is at level none, and the policy requires core"},
		{"forged", core, 0, NotTruthful, "the report says full"},
		{"unsigned", "require: {endpoint: core, client: core}", 0, Refused, "the client was not tested"},
		{"unsigned", core + "oldest_suite: 1", 0, Accepted, ""},
		{"unsigned", core + "oldest_suite: 99", 0, Refused, "requires suite 99 or later"},
		{"unsigned", core + "max_age: 30 days", 30 * day, Accepted, ""},
		{"unsigned", core + "max_age: 30d", 30*day + time.Second, Refused, "made on 2030-01-10, and the policy allows an age of 30d"},
		{"unsigned", core + "max_age: 36h", -2 * day, Refused, "in the future"},
		{"unsigned", core + "profile: provisional-1", 0, Accepted, ""},
		{"unsigned", core + "profile: sha256:00ff", 0, Accepted, ""},
		{"unsigned", core + "profile: live-2", 0, Refused, "the policy requires live-2"},
		{"onboarding", core + "trusted_keys: [vendor.pub, onboarding.pub]", 0, Accepted, ""},
		{"vendor", core + "trusted_keys: onboarding.pub", 0, Refused, "not a trusted key"},
		{"unsigned", core + "trusted_keys: [onboarding.pub]", 0, Refused, "it is not signed"},
	} {
		policy := must(LoadPolicy(save(t, in("policy.yaml"), []byte(c.policy))))
		v := Desk{Suite: run.Suite, Now: run.StartedAt.Add(c.age), Policy: policy}.Review(in(c.report))
		if v.Status != c.status || !strings.Contains(strings.Join(v.Reasons, "\n"), c.reason) {
			t.Errorf("%s under %q: %s, %q", c.report, c.policy, v.Status, v.Reasons)
		}
	}

	desk := Desk{Suite: run.Suite, Keys: []ed25519.PublicKey{must(report.LoadPublicKey(in("onboarding.pub")))}}
	for name, want := range map[string]Status{"onboarding": Verified, "vendor": Refused, "unsigned": Refused} {
		if v := desk.Review(in(name)); v.Status != want || v.Trusted != (want == Verified) {
			t.Errorf("%s under onboarding's key: %s, trusted %t", name, v.Status, v.Trusted)
		}
	}
}

func TestABadPolicyIsRefusedWithItsLine(t *testing.T) {
	const core = "require: {endpoint: core}\n"
	for text, want := range map[string]string{
		"":                                      "no level is required",
		"require: {endpoint: none}":             ":1: require: no level is required",
		"require:\n  endpoint: gold":            `:2: require.endpoint: found "gold"; write full, core or none`,
		"require:\n  endpoint: core\n  client:": ":3: require.client: this is empty",
		core + "max_age: 90":                    ":2: max_age: found \"90\"; write whole days or hours",
		core + "max_age: 0d":                    ":2: max_age",
		core + "max_ag: 9d":                     "max_age",
		core + "trusted_keys:\n":                ":2: trusted_keys: this is empty",
		core + "trusted_keys: []":               ":2: trusted_keys: this is empty",
		core + "trusted_keys: [gone.pub]":       ":2: trusted_keys: cannot read the public key",
	} {
		if _, err := LoadPolicy(save(t, filepath.Join(t.TempDir(), "policy.yaml"), []byte(text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnInboxIsReviewedPastABadFile(t *testing.T) {
	run, inbox, empty := reporttest.Passing(t), t.TempDir(), t.TempDir()
	text := must(report.Build(run).JSON())
	for name, content := range map[string][]byte{
		"a/report.json": text[:100], "b/2030/report.json": text, "b/package.json": nil, "c.json": text, "notes.txt": nil,
	} {
		save(t, filepath.Join(inbox, name), content)
	}
	var got []string
	for _, v := range (Desk{Suite: run.Suite}).ReviewAll([]string{inbox, filepath.Join(inbox, "a"), empty}) {
		got = append(got, filepath.ToSlash(strings.TrimPrefix(strings.TrimPrefix(v.Path, inbox), empty))+" "+string(v.Status))
	}
	if want := []string{"/a/report.json unreadable", "/b/2030/report.json verified", "/c.json verified", "/report.json unreadable"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
