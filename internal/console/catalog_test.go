package console

import (
	"os"
	"strings"
	"testing"

	"github.com/xquare/conformance/internal/catalog"
)

func TestTheRuleReferenceIsCurrent(t *testing.T) {
	var want strings.Builder
	plain(&want).RuleReference(catalog.Rules())
	got, err := os.ReadFile("../../docs/rules.md")
	if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want.String() {
		t.Fatal("docs/rules.md is behind the catalog; run: go run ./cmd/xqconform list --format markdown > docs/rules.md")
	}
}
