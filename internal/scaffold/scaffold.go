// Package scaffold writes a vendor's first config and hook skeletons.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/yamlfile"
)

//go:embed templates
var sources embed.FS

// language is one that has a skeleton. Its exported fields are for the templates.
type language struct {
	name    string
	aliases []string
	signs   []string // files that show a project to be in it
	File    string   // the skeleton's path, and but for its folder the name of its template
	Runner  string   // what runs the skeleton; empty if its hooks are URLs
	Start   string   // a likely start command
}

// The last is for any project that the others do not claim.
var languages = []language{
	{"node", []string{"javascript", "js", "typescript", "ts"}, []string{"package.json"}, "xqconform-hooks.mjs", "node", "PORT=$XQ_PORT npm start"},
	{"python", []string{"py"}, []string{"pyproject.toml", "requirements.txt"}, "xqconform_hooks.py", "python3", "PORT=$XQ_PORT python3 app.py"},
	{"go", []string{"golang"}, []string{"go.mod"}, "xqhooks/xqhooks.go", "", "PORT=$XQ_PORT go run ."},
	{"shell", []string{"sh", "bash"}, nil, "xqconform-hooks.sh", "sh", "PORT=$XQ_PORT ./my-service"},
}

// Languages names those that have skeletons.
func Languages() []string {
	var names []string
	for _, l := range languages {
		names = append(names, l.name)
	}
	return names
}

// Sides are the values of Options.Side.
var Sides = []string{"endpoint", "client", "both"}

// Options say what to write.
type Options struct {
	Dir        string
	Side       string
	Language   string // empty for that of the project in Dir
	URL, Start string // empty for a likely value, to be edited
	Force      bool   // replace files that exist
}

// plan is what the templates see.
type plan struct {
	Options
	Name             string
	Lang             language
	Endpoint, Client bool
}

// origin matches a URL up to its path. The URL may hold variables, which url.Parse would refuse.
var origin = regexp.MustCompile(`^[^/]*(//[^/?#]*)?`)

// Hook is a hook's entry in the config.
func (p plan) Hook(name string) string {
	if p.Lang.Runner == "" {
		return fmt.Sprintf("{url: %q}", origin.FindString(p.URL)+"/xqhooks/"+name)
	}
	return fmt.Sprintf("{run: %s %s %s}", p.Lang.Runner, p.Lang.File, name)
}

// Write writes the files, and returns what to do next. It writes none if one exists and Force is not set.
func Write(opts Options) (steps string, err error) {
	p, err := newPlan(opts)
	if err != nil {
		return "", err
	}
	files := []struct {
		name    string
		content []byte
	}{
		{"xqconform.yaml", p.render("xqconform.yaml")},
		{p.Lang.File, p.render(filepath.Base(p.Lang.File))},
		{config.SchemaFile, config.Schema},
	}
	for _, f := range files {
		path := filepath.Join(opts.Dir, f.name)
		if _, err := os.Lstat(path); err == nil && !opts.Force {
			return "", fmt.Errorf("%s exists, so nothing was written; add --force to replace it", path)
		}
	}
	for _, f := range files {
		path := filepath.Join(opts.Dir, f.name)
		if err := os.MkdirAll(filepath.Dir(path), fs.ModePerm); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, f.content, 0o666); err != nil {
			return "", err
		}
		steps += "Wrote " + path + "\n"
	}
	return steps + string(p.render("steps.txt")), nil
}

func newPlan(opts Options) (plan, error) {
	if !slices.Contains(Sides, opts.Side) {
		return plan{}, fmt.Errorf("--side %q is no side; %s", opts.Side, yamlfile.Suggest(opts.Side, Sides))
	}
	name := strings.ToLower(opts.Language)
	i := slices.IndexFunc(languages, func(l language) bool {
		if name != "" {
			return name == l.name || slices.Contains(l.aliases, name)
		}
		return l.signs == nil || slices.ContainsFunc(l.signs, func(sign string) bool {
			_, err := os.Stat(filepath.Join(opts.Dir, sign))
			return err == nil
		})
	})
	if i < 0 {
		return plan{}, fmt.Errorf("--lang %q has no skeleton; choose from %s (shell hooks can call a program in any language)", opts.Language, strings.Join(Languages(), ", "))
	}
	dir, err := filepath.Abs(opts.Dir)
	p := plan{Options: opts, Name: filepath.Base(dir), Lang: languages[i], Endpoint: opts.Side != "client", Client: opts.Side != "endpoint"}
	// A URL on a port of its own, with no command, names a service that is already running.
	if opts.URL == "" || strings.Contains(opts.URL, "${XQ_PORT}") {
		p.Start = cmp.Or(opts.Start, p.Lang.Start)
	}
	p.URL = cmp.Or(opts.URL, "http://127.0.0.1:${XQ_PORT}/webhooks")
	return p, err
}

func (p plan) render(name string) []byte {
	t := template.Must(template.New(name+".tmpl").Funcs(template.FuncMap{"yaml": yamlText}).ParseFS(sources, "templates/"+name+".tmpl"))
	var out bytes.Buffer
	if err := t.Execute(&out, p); err != nil {
		panic(err) // the templates are fixed, and tests render each
	}
	return out.Bytes()
}

// yamlText quotes text unless it reads back the same without.
func yamlText(text string) string {
	if n, err := yamlfile.Parse("", []byte("key: "+text)); err == nil && len(n.Kids) == 1 && n.At("key").Text == text {
		return text
	}
	return strconv.Quote(text)
}
