package config

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheReferenceHasTheTableOfHooks(t *testing.T) {
	var want strings.Builder
	for _, spec := range HookSpecs {
		inputs, limit := "None", "By `patience`"
		if len(spec.Inputs) > 0 {
			inputs = "`" + strings.Join(spec.Inputs, "`, `") + "`"
		}
		if spec.Limit > 0 {
			limit = fmt.Sprint(spec.Limit.Seconds(), " s")
		}
		fmt.Fprintf(&want, "| %s | `%s` | %s | %s | %s | %s |\n", spec.Side, spec.Name, inputs, spec.Answer, limit, cmp.Or(spec.SQL, "no"))
	}
	page, err := os.ReadFile("../../../docs/reference/hooks.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m)^\| (?:endpoint|client) \|.*\n`).FindAllString(string(page), -1)
	if strings.Join(rows, "") != want.String() {
		t.Errorf("the table in docs/reference/hooks.md should have these rows:\n%s", &want)
	}
}
