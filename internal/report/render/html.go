package render

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

//go:embed templates
var templates embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(words).Funcs(template.FuncMap{
		"anchor": anchor, "story": storyOf, "first": first[limit], "checkBadge": checkBadge,
	}).ParseFS(templates, "templates/*.html", "templates/*.css"))
})

// page is what the HTML and the Markdown are drawn from.
type page struct {
	*report.Report
	Certificate certificate
	Failures    []failure
}

func pageOf(r *report.Report) page { return page{r, certificateOf(r), failuresOf(r)} }

type executor interface {
	ExecuteTemplate(w io.Writer, name string, data any) error
}

func execute(t executor, name string, data any) ([]byte, error) {
	var b strings.Builder
	err := t.ExecuteTemplate(&b, name, data)
	return []byte(Printable(b.String())), err
}

func htmlOf(r *report.Report) ([]byte, error) { return execute(pages(), "report.html", pageOf(r)) }

// RulesOf returns one side's rules.
func (p page) RulesOf(side catalog.Side) []report.Rule {
	return slices.DeleteFunc(slices.Clone(p.Rules), func(r report.Rule) bool { return r.Side() != side })
}

// ScenariosOf returns one side's scenarios, those that need attention first.
func (p page) ScenariosOf(side catalog.Side) []report.Scenario {
	order := []badge{failed, warning, unverified, passed, moot}
	own := slices.DeleteFunc(slices.Clone(p.Scenarios), func(s report.Scenario) bool { return s.Side() != side })
	slices.SortStableFunc(own, func(a, b report.Scenario) int {
		return cmp.Compare(slices.Index(order, scenarioBadge(a)), slices.Index(order, scenarioBadge(b)))
	})
	return own
}

// anchor turns the id of a scenario into one that a link needs no escapes for.
func anchor(id string) string { return strings.ReplaceAll(id, "/", "--") }

func checkBadge(c rules.Check) badge {
	rule, _ := catalog.FindRule(c.Rule)
	return badgeOf(c.Verdict, rule.Level)
}

func first[T any](most int, items []T) []T { return items[:min(most, len(items))] }
