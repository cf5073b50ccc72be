package profile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile/apispec"
)

// Operation is one route of the vendor API.
type Operation struct {
	ID     string
	Method string
	Path   string        // a gorilla/mux template, with the prefix of the spec's server
	Action engine.Action // empty if the operation is bound to nothing; see also Select

	profile     *Profile
	status      int
	contentType string
	choices     []*Operation // one for each action that is bound with conditions
	when        []condition  // of such a choice

	// These are nil in Builtin's operations. Reach them through general.
	route  *apispec.Route
	inputs []input
	answer *expression
}

func (o *Operation) general() *Operation {
	if o.route == nil {
		return o.profile.general().Operation(o.Action)
	}
	return o
}

// ContentType is that of the operation's success, or "" if it has no body. Refusals are JSON.
func (o *Operation) ContentType() string { return o.contentType }

// Answer returns the operation's success status and body. An operation that is bound to nothing
// answers with its example.
func (o *Operation) Answer(res engine.Result) (status int, body []byte) {
	switch {
	case o.profile.typed:
		return o.status, typedAnswer(o.Action, res)
	case o.Action == "":
		return o.status, o.route.Example
	case o.status == http.StatusNoContent:
		return o.status, nil
	}
	value, err := o.shapeAnswer(res)
	if err != nil {
		return http.StatusInternalServerError, encode(nil, err)
	}
	return o.status, encode(value, nil)
}

// Decode validates a request and returns what it asks of the ledger. It does not look at the
// API key or the Idempotency-Key. With a refusal, the Input holds whatever could be read.
func (o *Operation) Decode(r *http.Request, vars map[string]string, body []byte) (engine.Input, *engine.Refusal) {
	if o.profile.typed {
		if in, ok := typedInput(o.Action, vars, body); ok {
			return in, nil
		}
	}
	in, err := o.general().decode(r, vars, body)
	if err != nil {
		text := err.Error()
		return in, &engine.Refusal{Code: engine.InvalidRequest, Message: strings.ToUpper(text[:1]) + text[1:] + "."}
	}
	return in, nil
}

func (o *Operation) decode(r *http.Request, vars map[string]string, body []byte) (in engine.Input, err error) {
	parts, unreadable := o.route.Parse(r, vars, body)
	var unusable error
	for _, i := range o.inputs {
		unusable = cmp.Or(unusable, o.read(i, parts, &in))
	}
	if unreadable != nil {
		return in, unreadable
	}
	// The ledger makes up its own codes and ids, which will not have the form that the spec asks
	// for. So one that names an existing record is looked up and not validated.
	target, _ := o.target()
	if target.inBody() && target.sample != nil && in.VoucherCode+in.SponsorID != "" {
		if swapped, err := setPath(parts, target.path, target.sample); err == nil {
			parts = swapped.(apispec.Parts)
		}
	}
	skip := func(place, name string) bool {
		if place == "header" && slices.Contains(o.profile.doc.Auth.ownHeaders(), strings.ToLower(name)) {
			return true
		}
		return len(target.field.Path) == 2 && target.field.Path[0] == place && strings.EqualFold(target.field.Path[1], name)
	}
	return in, cmp.Or(o.route.Validate(r, vars, parts, skip), unusable)
}

func (o *Operation) read(i input, parts apispec.Parts, in *engine.Input) error {
	value, err := first(i.code, parts)
	switch {
	case err != nil:
		return fmt.Errorf("the %s cannot be read from %s: %.100s", i.title(), i.source, err.Error())
	case i.required && (value == nil || value == ""):
		return fmt.Errorf("the %s is missing from %s", i.title(), i.source)
	case value == nil:
		return nil
	case i.name == "metadata":
		in.Metadata = encode(value, nil)
		return nil
	case i.name == "amount":
		amount, err := o.profile.doc.Amounts.read(value)
		if err == nil && amount <= 0 {
			err = errors.New("must be above zero")
		}
		if err != nil {
			return fmt.Errorf("the amount %w", err)
		}
		in.Amount = amount
		return nil
	}
	switch v := value.(type) {
	case string:
		*textOf(in, i.name) = v
	case json.Number:
		*textOf(in, i.name) = string(v)
	default:
		return fmt.Errorf("the %s must be text, and is %s", i.title(), gojq.Preview(value))
	}
	return nil
}

func textOf(in *engine.Input, name string) *string {
	switch name {
	case "voucher_code":
		return &in.VoucherCode
	case "sponsor_id":
		return &in.SponsorID
	case "label":
		return &in.Label
	}
	return &in.Reference
}
