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
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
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

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
