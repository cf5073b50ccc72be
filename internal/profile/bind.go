package profile

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile/apispec"
	"github.com/xquare/conformance/internal/yamlfile"
)

// Actions lists the ledger's actions in the order of a voucher's life.
var Actions = []engine.Action{
	engine.IssueVoucher, engine.GetVoucher, engine.RedeemVoucher, engine.SuspendVoucher,
	engine.ReactivateVoucher, engine.VoidVoucher, engine.RedeemSponsor, engine.CreateScan,
}

// EventTypes lists the ledger's events in the same order.
var EventTypes = []engine.EventType{
	engine.VoucherIssued, engine.VoucherRedeemed, engine.VoucherSuspended,
	engine.VoucherReactivated, engine.VoucherVoided, engine.SponsorRedeemed,
}

// RaisedBy is the action that raises each of them.
var RaisedBy = map[engine.EventType]engine.Action{
	engine.VoucherIssued: engine.IssueVoucher, engine.VoucherRedeemed: engine.RedeemVoucher,
	engine.VoucherSuspended: engine.SuspendVoucher, engine.VoucherReactivated: engine.ReactivateVoucher,
	engine.VoucherVoided: engine.VoidVoucher, engine.SponsorRedeemed: engine.RedeemSponsor,
}

// input says where a request holds one field of an engine.Input.
type input struct {
	*expression
	name     string
	required bool
	path     []any // nil if the expression computes its value
	field    apispec.Field
}

func (i input) title() string { return strings.ReplaceAll(i.name, "_", " ") }

func (i input) inBody() bool { return len(i.path) > 0 && i.path[0] == "body" }

// target returns the input that names the record on which the operation acts.
func (o *Operation) target() (input, bool) {
	for _, i := range o.inputs {
		if i.required && i.name != "amount" {
			return i, true
		}
	}
	return input{}, false
}

// bind makes an operation of each route, and ties the profile's actions to theirs.
func (p *Profile) bind(root *yamlfile.Node) error {
	var ids []string
	for _, route := range p.spec.Routes {
		ids = append(ids, route.ID)
		p.operations = append(p.operations, &Operation{
			ID: route.ID, Method: route.Method, Path: route.Path,
			profile: p, route: route, status: route.Status, contentType: route.ContentType,
		})
	}
	for _, action := range Actions {
		b, bound := p.doc.Actions[action]
		if !bound {
			continue
		}
		at := root.At("actions", string(action))
		index := slices.Index(p.spec.Routes, p.spec.Route(b.Operation))
		if index < 0 {
			return p.noSuchOperation(at.At("operation"), b.Operation, ids)
		}
		op := p.operations[index]
		if op.Action != "" {
			return at.At("operation").Errorf("%s is bound to %s already, and an operation has one action", op.ID, op.Action)
		}
		if err := op.bind(action, b, at); err != nil {
			return err
		}
	}
	return nil
}

func (p *Profile) noSuchOperation(at *yamlfile.Node, name string, ids []string) error {
	for _, warning := range p.spec.Warnings {
		if strings.Contains(warning, "operation "+name+" ") || strings.Contains(warning, "("+name+")") {
			return at.Errorf("%s", warning)
		}
	}
	return at.Errorf("the spec has no operation %q; %.300s", name, yamlfile.Suggest(name, ids))
}

func (o *Operation) bind(action engine.Action, b binding, at *yamlfile.Node) (err error) {
	o.Action, o.status = action, cmp.Or(b.Status, o.status)
	if (action == engine.RedeemVoucher || action == engine.RedeemSponsor) && o.Method != http.MethodPost {
		return at.At("operation").Errorf("%s is a %s; a redemption must be a POST, since only those have idempotency keys", o.ID, o.Method)
	}
	if o.status == http.StatusNoContent {
		o.contentType = ""
	} else if !strings.Contains(o.contentType, "json") {
		o.contentType = jsonType
	}
	if o.answer, err = compileExpression(cmp.Or(b.Answer, "."+ownRecord(action)), at.At("answer")); err != nil {
		return err
	}
	required, _ := Inputs(action)
	for _, name := range names(b.Inputs) {
		i := input{name: name, required: slices.Contains(required, name)}
		if i.expression, err = compileExpression(b.Inputs[name], at.At("inputs", name)); err != nil {
			return err
		}
		if i.path = i.expression.path(); i.path != nil {
			if i.field, err = o.route.Lookup(i.path); err != nil {
				return i.at.Errorf("%v", err)
			}
		}
		o.inputs = append(o.inputs, i)
	}
	return nil
}

// Inputs names what an action takes from a request.
func Inputs(action engine.Action) (required, optional []string) {
	switch action {
	case engine.IssueVoucher:
		return []string{"amount"}, []string{"voucher_code", "label"}
	case engine.RedeemVoucher:
		return []string{"voucher_code", "amount"}, []string{"reference", "metadata"}
	case engine.RedeemSponsor:
		return []string{"sponsor_id", "amount"}, []string{"reference", "metadata"}
	}
	return []string{"voucher_code"}, nil
}

func ownRecord(action engine.Action) string {
	switch action {
	case engine.RedeemVoucher, engine.RedeemSponsor:
		return "redemption"
	case engine.CreateScan:
		return "scan"
	}
	return "voucher"
}
