package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/xquare/conformance/internal/harness/config"
	"github.com/xquare/conformance/internal/harness/target/store"
)

// findStores proposes the usual variables by name, so that no part of a URL reaches the config.
func (p *plan) findStores() {
	var file map[string]string
	// A folder of that name is a virtual environment.
	path := filepath.Join(p.Dir, ".env")
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if file, err = config.ReadEnvFile(path); err != nil {
			p.note("Took no stores from .env: %v.", err)
		}
	}
	for _, name := range []string{"DATABASE_URL", "REDIS_URL"} {
		url, from := cmp.Or(os.Getenv(name), file[name]), "the environment"
		if url == "" {
			continue
		}
		if err := store.Check(url); err != nil {
			p.note("Left %s out of stores: %v.", name, err)
			continue
		}
		if os.Getenv(name) == "" {
			from = ".env"
		}
		p.Stores, p.EnvFile = append(p.Stores, name), p.EnvFile || file[name] != ""
		if speaks := store.Speaks(url); p.Endpoint && (speaks == store.PostgreSQL || speaks == store.MySQL) {
			p.SQL = name
		}
		p.note("Took %s from %s. Make sure that it names a test store: a run fills it through your service.", name, from)
	}
}

func (p *plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
