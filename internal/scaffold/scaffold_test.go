package scaffold

import (
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/config"
)

func load(g *WithT, dir string) *config.Config {
	c, err := config.Load(filepath.Join(dir, "xqconform.yaml"), config.Options{Vars: map[string]string{"XQ_KEY": "k", "XQ_SECRET": "s"}})
	g.Expect(err).NotTo(HaveOccurred())
	return c
}

var commentedSetting = regexp.MustCompile(`(?m)^( *)# ( *(- )?[a-z_]+:( |$))`)

func TestEveryConfigLoadsAlsoWithItsCommentedSettingsOn(t *testing.T) {
	for _, lang := range languages {
		for _, side := range Sides {
			t.Run(lang.name+"/"+side, func(t *testing.T) {
				g, dir := NewWithT(t), t.TempDir()
				g.Expect(Write(Options{Dir: dir, Side: side, Language: lang.name})).To(ContainSubstring(lang.File))
				c := load(g, dir)
				g.Expect(c.Endpoint != nil).To(Equal(side != "client"))
				g.Expect(c.Client != nil).To(Equal(side != "endpoint"))

				path := filepath.Join(dir, "xqconform.yaml")
				text, _ := os.ReadFile(path)
				g.Expect(os.WriteFile(path, commentedSetting.ReplaceAll(text, []byte("$1$2")), 0o600)).To(Succeed())
				g.Expect(load(g, dir).Waivers).To(HaveLen(1))

				skeleton, err := os.ReadFile(filepath.Join(dir, lang.File))
				g.Expect(err).NotTo(HaveOccurred())
				if lang.name == "go" {
					g.Expect(format.Source(skeleton)).To(Equal(skeleton))
				}
			})
		}
	}
}

func TestFlagsReachTheConfigAsText(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "go.mod"), nil, 0o600)).To(Succeed())
	const start = "[ -e a ] && echo 'b: c' # d\nclient: {}"
	g.Expect(Write(Options{Dir: dir, Side: "endpoint", Start: start, URL: "http://localhost:3000/in?a=b"})).To(ContainSubstring("xqhooks.go"))
	c := load(g, dir)
	g.Expect(c.Endpoint.Start).To(Equal(start))
	g.Expect(c.Endpoint.Hooks["observe"].URL).To(Equal("http://localhost:3000/xqhooks/observe"))
}

func TestNothingIsReplacedUnlessForced(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	mine := filepath.Join(dir, "xqconform-hooks.sh")
	g.Expect(os.WriteFile(mine, []byte("mine"), 0o600)).To(Succeed())
	g.Expect(Write(Options{Dir: dir, Side: "both"})).Error().To(MatchError(ContainSubstring("--force")))
	g.Expect(os.ReadDir(dir)).To(HaveLen(1))
	g.Expect(os.ReadFile(mine)).To(BeEquivalentTo("mine"))
	g.Expect(Write(Options{Dir: dir, Side: "both", Force: true})).Error().NotTo(HaveOccurred())
	g.Expect(os.ReadFile(mine)).To(ContainSubstring("redeem"))
}
