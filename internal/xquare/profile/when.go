package profile

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/xquare/conformance/internal/xquare/profile/apispec"
	"github.com/xquare/conformance/internal/yamlfile"
)

// condition is a value in a request that tells an action from the others of its operation. It is a
// place and a value, not a jq test, so that a request can be built from it too.
type condition struct {
	path  []any
	value any
}

// holds compares text, since a path, a query and a header have nothing else.
func (c condition) holds(parts apispec.Parts) bool {
	found := valueAt(parts, c.path)
	return found != nil && fmt.Sprint(found) == fmt.Sprint(c.value)
}

func (c condition) excludes(other condition) bool {
	return reflect.DeepEqual(c.path, other.path) && fmt.Sprint(c.value) != fmt.Sprint(other.value)
}

// Select returns the operation as the request means it, with the action whose conditions it meets.
// That is o itself, unless several actions share o.
func (o *Operation) Select(r *http.Request, vars map[string]string, body []byte) *Operation {
	if len(o.choices) == 0 {
		return o
	}
	parts, _ := o.route.Parse(r, vars, body) // Decode refuses what cannot be read
	return o.choose(parts)
}

func (o *Operation) choose(parts apispec.Parts) *Operation {
	for _, choice := range o.choices {
		if choice.met(parts) {
			return choice
		}
	}
	return o
}

func (o *Operation) met(parts apispec.Parts) bool {
	return !slices.ContainsFunc(o.when, func(c condition) bool { return !c.holds(parts) })
}

// addChoice returns a copy of the operation for the requests that meet the conditions.
func (o *Operation) addChoice(when *yamlfile.Node) (*Operation, error) {
	choice := newOperation(o.profile, o.route)
	for _, kid := range when.Kids {
		var c condition
		if place, err := compileExpression(kid.Key, kid); err == nil {
			c.path = place.path()
		}
		if c.path == nil || kid.Kind != yamlfile.Scalar {
			return nil, kid.Errorf("write a place in the request and its value, as in .body.type: REDEEM")
		}
		if _, err := o.route.Lookup(c.path); err != nil {
			return nil, kid.Errorf("%v", err)
		}
		text, _ := json.Marshal(kid.Value()) // a scalar
		c.value, _ = apispec.ParseJSON(text)
		choice.when = append(choice.when, c)
	}
	for _, other := range o.choices {
		if !slices.ContainsFunc(choice.when, func(c condition) bool { return slices.ContainsFunc(other.when, c.excludes) }) {
			return nil, when.Errorf("one request could mean this action and %s; give the two different values in one place", other.Action)
		}
	}
	o.choices = append(o.choices, choice)
	return choice, nil
}
