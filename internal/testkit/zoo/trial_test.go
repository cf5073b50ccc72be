package zoo

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// The tests know the harness as a user does: a program, its exit code and its report.

var scratch string

var (
	defaults = flag.Bool("defaults", false, "leave settle, recovery, filler_events and patience at their defaults")
	tuning   = regexp.MustCompile(`"(settle|recovery|filler_events|patience)": .*,`)
)

const vendorVerb = "vendor"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == vendorVerb {
		os.Exit(Run(os.Args[2:]))
	}
	scratch = must(os.MkdirTemp("", "zoo-"))
	defer os.RemoveAll(scratch)
	m.Run()
}

// program is xqconform: the one that XQCONFORM names, or else a fresh build.
var program = sync.OnceValue(func() string {
	if path := os.Getenv("XQCONFORM"); path != "" {
		return path
	}
	path := filepath.Join(scratch, "a folder", "xqconform.exe")
	if out, err := exec.Command("go", "build", "-o", path, "../../../cmd/xqconform").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building xqconform: %v\n%s", err, out))
	}
	return path
})

// generative are the ids of the scenarios whose story is drawn from the seed.
var generative = sync.OnceValue(func() map[string]bool {
	var listed struct{ Scenarios []result }
	check(json.Unmarshal(must(exec.Command(program(), "list", "--label", "generative", "--format", "json").Output()), &listed))
	ids := map[string]bool{}
	for _, s := range listed.Scenarios {
		ids[s.ID] = true
	}
	return ids
})

// trial is one run of the harness.
type trial struct {
	command, output string
	exit            int
	took, cpu       time.Duration

	Seed             int64
	Certification    map[string]string
	Rules, Scenarios []result
}

type result struct {
	ID, Verdict string
	Checks      []ruling // of a scenario
	History     []struct {
		Subject string
		Event   *raised
	}
}

type raised struct {
	CreatedAt time.Time `json:"created_at"`
	Status    string
}

type ruling struct{ Rule, Verdict string }

func (r result) short() bool { return r.Verdict == "fail" || r.Verdict == "unverified" }

// demo runs in an empty folder.
func demo(t testing.TB, args ...string) trial {
	t.Helper()
	return xqconform(t, t.TempDir(), append([]string{"demo"}, args...))
}

// run does what demo --fault does, but with this test binary as the vendor. It starts in a fraction
// of xqconform's time, and a client's command is started hundreds of times.
func run(t testing.TB, name string, args ...string) trial {
	t.Helper()
	dir := t.TempDir()
	if path := must(Install(dir, name, vendorVerb)); *defaults {
		check(os.WriteFile(path, tuning.ReplaceAll(must(os.ReadFile(path)), nil), 0o600))
	}
	r := xqconform(t, dir, append([]string{"run"}, args...))
	r.command = strings.Join(append([]string{"xqconform demo --fault", name}, args...), " ")
	return r
}

func xqconform(t testing.TB, dir string, args []string) trial {
	t.Helper()
	cmd := exec.Command(program(), append(args, "--out", "report")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NO_COLOR=1")

	// An interrupt, unlike a kill, lets a stuck harness stop its vendor.
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	began := time.Now()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(os.Interrupt) })()
	_ = cmd.Wait() // the exit code is judged below

	state := cmd.ProcessState
	r := trial{
		command: "xqconform " + strings.Join(args, " "), output: output.String(), exit: state.ExitCode(),
		took: time.Since(began), cpu: state.UserTime() + state.SystemTime(),
	}
	if report, err := os.ReadFile(filepath.Join(dir, "report", "report.json")); err == nil {
		NewWithT(t).Expect(json.Unmarshal(report, &r)).To(Succeed())
	}
	return r
}

func (r trial) verdict(rule string) string {
	for _, got := range r.Rules {
		if got.ID == rule {
			return got.Verdict
		}
	}
	return "missing"
}

// caughtOnAnySeed reports whether the rule failed in a scenario whose story the seed does not draw.
func (r trial) caughtOnAnySeed(rule string) bool {
	return slices.ContainsFunc(r.Scenarios, func(s result) bool {
		return !generative()[s.ID] && slices.Contains(s.Checks, ruling{rule, "fail"})
	})
}

func (r trial) falseAlarms(m Member) (rules []string) {
	for _, rule := range r.Rules {
		if m.Earns != "" && rule.Verdict == "fail" && rule.ID != m.Breaks {
			rules = append(rules, rule.ID)
		}
	}
	return rules
}

// objections lists how the trial differs from what the member is owed. Only a whole run has levels.
func (r trial) objections(m Member, sides []string, whole bool) (all []string) {
	object := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	exits := []int{1}
	switch {
	case m.Stops:
		exits = []int{2}
	case m.Spoils != "":
		exits = []int{0, 1}
	case m.Earns != "":
		exits = []int{0}
	}
	if !slices.Contains(exits, r.exit) {
		object("exit code %d, wanted %v", r.exit, exits)
	}
	if got := r.verdict(m.Breaks); m.Breaks != "" && got != "fail" {
		object("%s is %s, wanted fail", m.Breaks, got)
	} else if m.Breaks != "" && !r.caughtOnAnySeed(m.Breaks) {
		object("only a generative scenario failed %s, so another seed may pass it", m.Breaks)
	}
	// A filter alone can leave a rule unverified, so a scenario that ran must have fallen short too.
	if got := r.verdict(m.Spoils); m.Spoils != "" && (got == "pass" || !slices.ContainsFunc(r.Scenarios, result.short)) {
		object("%s is %s, wanted a scenario to fail it or leave it unverified", m.Spoils, got)
	}
	if rules := r.falseAlarms(m); rules != nil {
		object("false alarm under %v", rules)
	}
	for _, side := range sides {
		if got := r.Certification[side]; whole && m.Earns != "" && got != m.Earns {
			object("the %s earned %q, wanted %s", side, got, m.Earns)
		} else if m.Earns == "" && got == Full {
			object("the %s earned full", side)
		}
	}
	return all
}

// holdToVerdict runs the whole suite against a member, or only the scenarios of the rule that it breaks.
func holdToVerdict(t *testing.T, m Member, whole bool, args ...string) trial {
	t.Helper()
	switch rule := cmp.Or(m.Breaks, m.Spoils); {
	case whole:
	case m.Scenario != "":
		args = append(args, "--scenario", m.Scenario)
	case rule != "":
		args = append(args, "--rule", rule)
	}
	r := run(t, m.Name, args...)
	t.Logf("%s took %.1f s, and %.1f s of CPU", m.Name, r.took.Seconds(), r.cpu.Seconds())
	r.hold(t, m, m.Sides(), whole)
	return r
}

func (r trial) hold(t testing.TB, m Member, sides []string, whole bool) {
	t.Helper()
	if objections := r.objections(m, sides, whole); objections != nil {
		t.Errorf("%s: %s\n$ %s (seed %d)\n%s", m.Name, strings.Join(objections, "; "), r.command, r.Seed, r.output)
	}
}

// sideBySide runs subtests, so many at a time. Runs mostly wait, so that is more than there are cores.
func sideBySide[T any](t *testing.T, width int, cases []T, name func(T) string, test func(*testing.T, T)) {
	slots := make(chan struct{}, width)
	var all sync.WaitGroup
	for _, c := range cases {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			t.Run(name(c), func(t *testing.T) { test(t, c) })
		})
	}
	all.Wait()
}

func nameOf(m Member) string { return m.Sides()[0] + "/" + m.Name }
