package control

import (
	"fmt"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/xquare/conformance/spec"
)

// The tests of package mock check the answers of each operation against the document.
func TestTheDocumentHasExactlyTheRoutes(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(spec.Control)
	if err != nil {
		t.Fatal(err)
	}
	var served, described []string
	for _, r := range routes {
		served = append(served, fmt.Sprint(r.method, " ", r.path, " ", r.status))
	}
	for path, item := range document.Paths.Map() {
		for method, op := range item.Operations() {
			for status := range op.Responses.Map() {
				if status != "default" {
					described = append(described, method+" "+path+" "+status)
				}
			}
		}
	}
	slices.Sort(served)
	slices.Sort(described)
	if !slices.Equal(served, described) {
		t.Errorf("served:\n%q\ndescribed:\n%q", served, described)
	}
}
