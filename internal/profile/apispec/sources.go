package apispec

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/xquare/conformance/internal/yamlfile"
)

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
