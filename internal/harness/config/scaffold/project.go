package scaffold

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// project is the folder of a vendor's source.
type project string

func (p project) has(name string) bool {
	_, err := os.Stat(filepath.Join(string(p), name))
	return err == nil
}

// read gives a file's text, which is empty if there is no such file.
func (p project) read(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(string(p), name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, err
}

// python is the project's own interpreter, if it has one.
func (p project) python() string {
	for _, name := range []string{".venv/bin/python", "venv/bin/python"} {
		if p.has(name) {
			return name
		}
	}
	return "python3"
}

var (
	settingsModule = regexp.MustCompile(`DJANGO_SETTINGS_MODULE['"],\s*['"]([\w.]+)['"]`)
	processType    = regexp.MustCompile(`^\s*([\w-]+)\s*:\s*(\S.*?)\s*$`)
	mainPackage    = regexp.MustCompile(`(?m)^package main\b`)
)

// djangoSettings is the module that manage.py names, or empty.
func (p project) djangoSettings() (string, error) {
	text, err := p.read("manage.py")
	if match := settingsModule.FindStringSubmatch(text); match != nil {
		return match[1], nil
	}
	return "", err
}

// start is a command for the project's web process and its workers, and the file that gave it. Both
// are empty if none does. Of several files, the Procfile counts, and then the one of the hooks' language.
func (p project) start(lang language) (command, from string, err error) {
	readers := map[string]func() (web string, workers []string, err error){
		"Procfile": p.procfile, "manage.py": p.django, "package.json": p.npm, "go.mod": p.goMain,
	}
	var workers []string
	for _, name := range []string{"Procfile", lang.signs[0], "manage.py", "package.json", "go.mod"} {
		if !p.has(name) {
			continue
		}
		web, its, err := readers[name]()
		if err != nil {
			return "", "", fmt.Errorf("%w; mend it, or name your command with --start", err)
		}
		if workers == nil && (web != "" || name == "Procfile") {
			workers = its
		}
		if web != "" {
			return together(web, workers), name, nil
		}
	}
	return "", "", nil
}

// together is one script, and so one process group, which a kill ends as a whole.
func together(web string, workers []string) string {
	var lines []string
	if !strings.Contains(web, "$XQ_PORT") {
		lines = append(lines, "export PORT=$XQ_PORT")
	}
	for _, worker := range workers {
		if strings.ContainsAny(worker, ";&#") {
			worker = "eval '" + strings.ReplaceAll(worker, "'", `'\''`) + "'"
		}
		lines = append(lines, worker+" &")
	}
	return strings.Join(append(lines, web), "\n")
}

func (p project) procfile() (web string, workers []string, err error) {
	text, err := p.read("Procfile")
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch match := processType.FindStringSubmatch(line); {
		case match == nil, strings.EqualFold(match[1], "release"): // A release runs once, at a deploy.
		case strings.EqualFold(match[1], "web"):
			web = match[2]
		default:
			workers = append(workers, match[2])
		}
	}
	return web, workers, err
}

func (p project) django() (web string, workers []string, err error) {
	return p.python() + " manage.py runserver --noreload 127.0.0.1:$XQ_PORT", nil, nil
}

func (p project) npm() (web string, workers []string, err error) {
	text, err := p.read("package.json")
	if err != nil {
		return "", nil, err
	}
	var file struct {
		Main    any
		Scripts struct{ Start, Worker string }
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil && text != "" {
		return "", nil, fmt.Errorf("package.json: %w", err)
	}
	if file.Scripts.Worker != "" {
		workers = []string{"npm run worker"}
	}
	if file.Scripts.Start != "" || p.has("server.js") { // npm's default
		web = "npm start"
	} else if main, _ := file.Main.(string); main != "" && p.has(main) {
		web = "node ."
	}
	return web, workers, nil
}

// goMain takes the module's one program. Of several, it cannot tell which is the service.
func (p project) goMain() (web string, workers []string, err error) {
	var folders []string
	for _, pattern := range []string{"*.go", "cmd/*/*.go"} {
		files, _ := fs.Glob(os.DirFS(string(p)), pattern) // The patterns are valid.
		for _, file := range files {
			text, err := p.read(file)
			if err != nil {
				return "", nil, err
			}
			if mainPackage.MatchString(text) && !slices.Contains(folders, path.Dir(file)) {
				folders = append(folders, path.Dir(file))
			}
		}
	}
	switch {
	case slices.Contains(folders, "."):
		web = "go run ."
	case len(folders) == 1 && plainPath.MatchString(folders[0]):
		web = "go run ./" + folders[0]
	}
	return web, nil, nil
}

// plainPath needs no quotes in a command.
var plainPath = regexp.MustCompile(`^[\w./-]+$`)
