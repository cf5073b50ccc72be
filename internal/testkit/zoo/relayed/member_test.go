//go:build stores

package relayed

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// member is one vendor, and the verdict that the harness owes it.
type member struct {
	name string

	// A fault breaks a rule in a scenario, and a finding there names a statement.
	breaks, in, names string
	// earns is a correct member's level, if not exhaustive.
	earns string

	stores   stores
	replicas int
	observe  string // in place of the usual SQL
	bypasses bool
	asTCP    bool // Redis is listed as a store whose protocol the relay does not read

	handle  handler
	work    func() error // is called over and over, by each of the workers
	workers int

	// A client has a key for each action, and may do something once it has succeeded.
	key  func(action string) (string, error)
	sent func(action, key string) error
}

type stores int

const (
	onlyPostgres stores = iota
	onlyRedis
	both
)

func find(name string) member {
	all := slices.Concat(correct, faults)
	return all[slices.IndexFunc(all, func(m member) bool { return m.name == name })]
}

var scratch string

// TestMain is also each member's process.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "vendor" {
		find(os.Args[2]).serve()
	}
	scratch = must(os.MkdirTemp("", "relayed-"))
	defer os.RemoveAll(scratch)
	m.Run()
}

// program is xqconform: the one that XQCONFORM names, or else a fresh build.
var program = sync.OnceValue(func() string {
	if path := os.Getenv("XQCONFORM"); path != "" {
		return path
	}
	path := filepath.Join(scratch, "xqconform")
	if out, err := osexec.Command("go", "build", "-o", path, "../../../../cmd/xqconform").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building xqconform: %v\n%s", err, out))
	}
	return path
})

func server(t testing.TB, variable string) string {
	if os.Getenv(variable) == "" {
		t.Fatalf("%s is not set; run the tests through scripts/with-stores.sh", variable)
	}
	return os.Getenv(variable)
}

// setup is a member's folder, tables and config. A test may change the config before it runs.
type setup struct {
	t                  testing.TB
	dir, prefix, pgURL string
	db                 *pgx.Conn
	config             object
	listed             object // the config's stores
	side, hooks        object
}

func (m member) install(t testing.TB) *setup {
	s := &setup{t: t, dir: t.TempDir(), prefix: "zoo_" + strings.ToLower(rand.Text()), listed: object{}, hooks: object{}}
	s.pgURL = server(t, "TEST_POSTGRES_URL") + "?search_path=" + s.prefix
	s.db = must(pgx.Connect(always, s.pgURL))
	must(s.db.Exec(always, "CREATE SCHEMA "+s.prefix+";"+schema))
	t.Cleanup(func() {
		must(s.db.Exec(always, "DROP SCHEMA "+s.prefix+" CASCADE"))
		s.db.Close(always)
	})

	s.hooks["observe"] = object{"url": "http://127.0.0.1:${XQ_PORT}/observe"}
	if m.stores != onlyPostgres {
		s.listed["REDIS_URL"] = server(t, "TEST_REDIS_URL")
	}
	if m.asTCP {
		s.listed["REDIS_URL"] = strings.Replace(server(t, "TEST_REDIS_URL"), "redis:", "tcp:", 1)
	}
	if m.stores != onlyRedis {
		s.listed["DATABASE_URL"] = s.pgURL
		s.hooks["observe"] = sql(cmp.Or(m.observe, "SELECT redeemed, status FROM books WHERE code = :voucher_code"))
		s.hooks["retention"] = sql("SELECT NULL AS expires_at")
	}
	start := `exec "$ZOO_PROGRAM" vendor ` + m.name
	s.side = object{
		"start": start, "url": "http://127.0.0.1:${XQ_PORT}/webhooks", "replicas": max(m.replicas, 1),
		"settle": "500ms", "recovery": "2s", "filler_events": 100, "hooks": s.hooks,
	}
	if m.key != nil {
		s.hooks = object{"redeem": object{"url": "http://127.0.0.1:${XQ_CLIENT_PORT}/redeem"}, "clock": object{"url": "http://127.0.0.1:${XQ_CLIENT_PORT}/clock"}}
		s.side = object{"start": start, "timeout": "1s", "patience": "15s", "hooks": s.hooks}
	}
	s.config = object{"vendor": object{"name": "Zoo: " + m.name, "version": "1"}, "stores": s.listed, m.side(): s.side}
	return s
}

func (m member) side() string {
	if m.key != nil {
		return "client"
	}
	return "endpoint"
}

func sql(statement string) object { return object{"store": "DATABASE_URL", "sql": statement} }

// command is xqconform in the member's folder. An interrupt, unlike a kill, lets a stuck one stop its vendor.
func (s *setup) command(args ...string) *osexec.Cmd {
	check(os.WriteFile(filepath.Join(s.dir, "xqconform.yaml"), must(json.Marshal(s.config)), 0o600))
	ctx, cancel := context.WithTimeout(s.t.Context(), 10*time.Minute)
	s.t.Cleanup(cancel)
	cmd := osexec.CommandContext(ctx, program(), args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "NO_COLOR=1", "DATABASE_URL=", "REDIS_URL=",
		"ZOO_PROGRAM="+must(os.Executable()), "ZOO_PREFIX="+s.prefix, "ZOO_DIRECT_URL="+s.pgURL)
	return cmd
}

// run gives the output and the exit code, and fails the test if either shows what is the vendor's own.
func (s *setup) run(args ...string) (output string, exit int) {
	s.t.Helper()
	cmd := s.command(args...)
	out, _ := cmd.CombinedOutput() // the exit code is the caller's to judge
	password, _ := must(url.Parse(s.pgURL)).User.Password()
	shown := map[string][]byte{"the output": out}
	for _, path := range must(filepath.Glob(filepath.Join(s.dir, "xqconform-report", "*.*"))) {
		shown[filepath.Base(path)] = must(os.ReadFile(path))
	}
	for where, text := range shown {
		for _, private := range []string{password, literal, bound, s.prefix + "seen", s.prefix + "queue"} {
			if strings.Contains(string(text), private) {
				s.t.Errorf("%s shows %s", where, private)
			}
		}
	}
	return string(out), cmd.ProcessState.ExitCode()
}

const reportFile = "xqconform-report/report.json"

type report struct {
	Certification map[string]string
	Scenarios     []struct {
		ID, Verdict string
		Findings    []struct{ Rule, Sent string }
	}
}

func (s *setup) report() (r report) {
	if text, err := os.ReadFile(filepath.Join(s.dir, reportFile)); err == nil {
		check(json.Unmarshal(text, &r))
	}
	return r
}
