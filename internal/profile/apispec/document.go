// Package apispec reads an OpenAPI 3.0 or 3.1 document into routes that validate requests and
// have an answer ready. It knows nothing of the ledger.
package apispec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/xquare/conformance/internal/yamlfile"
)

// Document is a loaded spec. It is safe for concurrent use.
type Document struct {
	Title    string
	Routes   []*Route // in the order in which a router should try them
	Warnings []string
	Texts    []string // of the document, then of each file that it refers to

	name    string
	api     *openapi3.T
	request *compiler
	answer  *compiler
	long    map[float64]json.Number // see unround
}

// ReadFunc returns the text of a local file.
type ReadFunc func(path string) ([]byte, error)

// Load reads the document at path, and the local files that it refers to.
func Load(path string, read ReadFunc) (*Document, error) {
	src := sources{read: read, texts: map[string][]byte{}}
	api, err := src.load(filepath.ToSlash(filepath.Clean(path)))
	if err != nil {
		return nil, err
	}
	d := &Document{name: path, api: api, request: newCompiler(true), answer: newCompiler(false)}
	if api.Info != nil {
		d.Title = api.Info.Title
	}
	for _, file := range src.order {
		d.Texts = append(d.Texts, string(src.texts[file]))
	}
	d.tameSchemas()
	d.noteLongIntegers()
	if refused := d.addRoutes(); len(d.Routes) == 0 {
		return nil, errors.New(cmp.Or(refused, path+":1: the document has no operations under paths"))
	}
	return d, nil
}

// Route finds a route by its operationId, or by its method and path as the document spells them.
func (d *Document) Route(name string) *Route {
	for _, r := range d.Routes {
		if r.ID == name || r.Method+" "+r.specPath == name {
			return r
		}
	}
	return nil
}

// warn returns the warning that it recorded.
func (d *Document) warn(origin *openapi3.Origin, format string, args ...any) string {
	place := d.name
	if origin != nil && origin.Key != nil {
		file, err := url.PathUnescape(origin.Key.File)
		if err != nil || file == "" {
			file = d.name
		}
		place = fmt.Sprintf("%s:%d", file, origin.Key.Line)
	}
	warning := place + ": " + fmt.Sprintf(format, args...)
	if !slices.Contains(d.Warnings, warning) {
		d.Warnings = append(d.Warnings, warning)
	}
	return warning
}

// sources hands files to the loader, and keeps them to find the lines that its errors leave out.
type sources struct {
	read   ReadFunc
	texts  map[string][]byte
	order  []string
	failed *url.URL
	cause  error
}

func (s *sources) load(path string) (api *openapi3.T, err error) {
	defer func() {
		// The loader takes for granted that no list or map of the document holds a null.
		if r := recover(); r != nil {
			err = fmt.Errorf("%s: not a usable OpenAPI document; look for an entry that was left empty (%v)", path, r)
		}
	}()
	root := &url.URL{Path: path}
	text, err := s.open(nil, root)
	if err != nil {
		return nil, err
	}
	loader := openapi3.NewLoader()
	loader.IncludeOrigin = true
	loader.ReadFromURIFunc = s.open
	if swagger.Match(text) {
		return nil, fmt.Errorf("%s: this is Swagger 2.0; convert it to OpenAPI 3.0 or 3.1", s.find(path, swagger))
	}
	if api, err = loader.LoadFromDataWithPath(text, root); err != nil {
		return nil, s.explain(err)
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
	reference        = regexp.MustCompile(`\$ref["']?\s*:\s*(?:"([^"]+)"|'([^']+)'|([^\s,}]+))`)
	anchor           = regexp.MustCompile(`&\S`)
	lineNumber       = regexp.MustCompile(`\b(?:line |L)(\d+)`)
)

func (s *sources) open(_ *openapi3.Loader, location *url.URL) ([]byte, error) {
	if location.Host != "" || strings.HasPrefix(location.Path, "//") || location.Scheme != "" && location.Scheme != "file" {
		s.failed, s.cause = location, errors.New("nothing is fetched from the network; save the file beside the spec, and refer to that")
		return nil, s.cause
	}
	text, known := s.texts[location.Path]
	if !known {
		var err error
		if text, err = s.read(filepath.FromSlash(location.Path)); err != nil {
			s.failed, s.cause = location, err
			return nil, err
		}
		if anchor.Match(text) && !json.Valid(text) {
			// The loader would follow aliases without end, where yamlfile has a limit.
			if _, err := yamlfile.Parse(location.Path, text); err != nil {
				return nil, err
			}
		}
		s.texts[location.Path] = text
		s.order = append(s.order, location.Path)
	}
	return text, nil
}

// explain puts the file and line in front of the loader's error.
func (s *sources) explain(err error) error {
	if placed, ok := errors.AsType[*yamlfile.Error](err); ok {
		return placed
	}
	message := err.Error()
	if _, cause, found := strings.Cut(message, "yaml error: "); found {
		file := s.order[len(s.order)-1] // a file is parsed straight after it was first read
		if _, syntax := yamlfile.Parse(file, s.texts[file]); syntax != nil {
			return syntax
		}
		line := "1"
		if m := lineNumber.FindStringSubmatch(cause); m != nil {
			line = m[1]
		}
		return fmt.Errorf("%s:%s: not an OpenAPI document: %s", file, line, clip(strings.Join(strings.Fields(cause), " ")))
	}
	for _, file := range s.order {
		text := s.texts[file]
		for _, at := range reference.FindAllSubmatchIndex(text, -1) {
			ref := string(reference.Expand(nil, []byte("$1$2$3"), text, at))
			if cause := s.blame(ref, message); cause != "" {
				return fmt.Errorf("%s:%d: $ref %q: %s", file, lineAt(text, at[0]), ref, cause)
			}
		}
	}
	return fmt.Errorf("%s: %w", s.order[0], err)
}

// blame returns what is wrong with ref, if the loader's message is about it.
func (s *sources) blame(ref, message string) string {
	target, fragment, _ := strings.Cut(ref, "#")
	if s.failed != nil {
		u, err := url.Parse(target)
		if err == nil && target != "" && u.Host == s.failed.Host && strings.HasSuffix(s.failed.Path, strings.TrimLeft(u.Path, "./")) {
			return s.cause.Error()
		}
		return ""
	}
	if strings.Contains(message, `"`+ref+`"`) || fragment != "" && strings.Contains(message, "#"+fragment+`"`) {
		return "it leads to nothing that can be used here (" + message + ")"
	}
	return ""
}

func (s *sources) find(file string, what *regexp.Regexp) string {
	offset := 0
	if at := what.FindIndex(s.texts[file]); at != nil {
		offset = at[1]
	}
	return fmt.Sprintf("%s:%d", file, lineAt(s.texts[file], offset))
}

func lineAt(text []byte, offset int) int { return 1 + strings.Count(string(text[:offset]), "\n") }

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
