package apispec

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/mux"
)

var hideSlashes, showSlashes = strings.NewReplacer("%", "%25", "/", "%2F"), strings.NewReplacer("%25", "%", "%2F", "/")

// Match is router.Match, except that an escaped slash belongs to a value and does not end it.
// mux's UseEncodedPath would do that, but would also tell "a%3Ab" from a route's "a:b".
func Match(router *mux.Router, r *http.Request, match *mux.RouteMatch) bool {
	if !strings.Contains(strings.ToUpper(r.URL.RawPath), "%2F") {
		return router.Match(r, match)
	}
	steps := strings.Split(r.URL.RawPath, "/")
	for i, step := range steps {
		step, _ = url.PathUnescape(step) // net/http has refused bad escapes
		steps[i] = hideSlashes.Replace(step)
	}
	probe := *r
	probe.URL = &url.URL{Path: strings.Join(steps, "/")}
	found := router.Match(&probe, match)
	for name, value := range match.Vars {
		match.Vars[name] = showSlashes.Replace(value)
	}
	return found
}
