package apispec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/xquare/conformance/internal/yamlfile"
)

// sources hands files to the loader, and keeps them to find the lines that its errors leave out.
type sources struct {
	read     ReadFunc
	files    map[string]*file
	order    []string // of the files that the loader has asked for
	warnings []string
}

type file struct {
	text   []byte
	mended []byte // with the same lines, and without broken $refs
	tree   func() (any, error)
}

func (s *sources) load(path string) (api *openapi3.T, err error) {
	defer func() {
		// The loader takes for granted that no list or map of the document holds a null.
		if r := recover(); r != nil {
			err = fmt.Errorf("%s: not a usable OpenAPI document; look for an entry that was left empty (%v)", path, r)
		}
	}()
	root := &url.URL{Path: path}
	for api == nil {
		text, err := s.open(nil, root)
		if err != nil {
			return nil, err
		}
		if swagger.Match(text) {
			return nil, fmt.Errorf("%s: this is Swagger 2.0; convert it to OpenAPI 3.0 or 3.1", s.find(path, swagger))
		}
		loader := openapi3.NewLoader()
		loader.IncludeOrigin = true
		loader.ReadFromURIFunc = s.open
		if api, err = loader.LoadFromDataWithPath(text, root); err != nil && !s.cutBrokenRefs(err.Error()) {
			return nil, s.explain(err)
		}
	}
	if !supportedVersion.MatchString(api.OpenAPI) {
		return nil, fmt.Errorf("%s: openapi must be 3.0.x or 3.1.x, and is %q", s.find(path, versionKey), api.OpenAPI)
	}
	return api, nil
}

var (
	supportedVersion = regexp.MustCompile(`^3\.[01](\.|$)`)
	versionKey       = regexp.MustCompile(`openapi["']?\s*:`)
	swagger          = regexp.MustCompile(`(?m)^(\{?\s*"swagger"|swagger)\s*:\s*["']?2`)
	anchor           = regexp.MustCompile(`&\S`)
	lineNumber       = regexp.MustCompile(`\b(?:line |L)(\d+)`)
)

func (s *sources) open(_ *openapi3.Loader, location *url.URL) ([]byte, error) {
	f, err := s.file(location)
	if err != nil {
		return nil, err
	}
	if anchor.Match(f.text) && !json.Valid(f.text) {
		// The loader would follow aliases without end, where yamlfile has a limit.
		if _, err := f.tree(); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(s.order, location.Path) {
		s.order = append(s.order, location.Path)
	}
	return f.mended, nil
}

func (s *sources) file(location *url.URL) (*file, error) {
	name := location.Path
	if location.Host != "" || strings.HasPrefix(name, "//") || location.Scheme != "" && location.Scheme != "file" {
		return nil, errors.New("nothing is fetched from the network; save the file beside the spec, and refer to that")
	}
	if s.files[name] == nil {
		text, err := s.read(filepath.FromSlash(name))
		if err != nil {
			return nil, err
		}
		s.files[name] = &file{text: text, mended: text, tree: sync.OnceValues(func() (any, error) { return ParseFile(name, text) })}
	}
	return s.files[name], nil
}

// ParseFile returns what a JSON or YAML file says, as maps, lists and scalars.
func ParseFile(name string, text []byte) (value any, err error) {
	if json.Unmarshal(text, &value) == nil {
		return value, nil
	}
	root, err := yamlfile.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return root.Value(), nil
}

// explain puts the file and line in front of the loader's error.
func (s *sources) explain(err error) error {
	if placed, ok := errors.AsType[*yamlfile.Error](err); ok {
		return placed
	}
	_, cause, found := strings.Cut(err.Error(), "yaml error: ")
	if !found {
		return fmt.Errorf("%s: %w", s.order[0], err)
	}
	name := s.order[len(s.order)-1] // a file is parsed straight after it was first read
	if _, syntax := s.files[name].tree(); syntax != nil {
		return syntax
	}
	line := "1"
	if m := lineNumber.FindStringSubmatch(cause); m != nil {
		line = m[1]
	}
	return fmt.Errorf("%s:%s: not an OpenAPI document: %s", name, line, clip(strings.Join(strings.Fields(cause), " ")))
}

func (s *sources) find(name string, what *regexp.Regexp) string {
	offset, text := 0, s.files[name].text
	if at := what.FindIndex(text); at != nil {
		offset = at[1]
	}
	return fmt.Sprintf("%s:%d", name, lineAt(text, offset))
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
