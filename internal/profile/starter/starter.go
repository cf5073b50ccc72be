// Package starter drafts a profile for an OpenAPI document. It guesses from names, so the draft
// is for a person to read and correct.
package starter

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/profile/apispec"
	"github.com/xquare/conformance/spec"
)

//go:embed starter.tmpl
var draftTemplate string

type draft struct {
	Name, KeyHeader, Amounts string
	Actions                  []action
	Others                   []string // the operations that were bound to nothing
	Envelope, ErrorBody      string
	Events                   []event
	Settings                 string
}

type action struct {
	Name, Operation, Route, Answer string
	Inputs                         []input
	Complete                       bool // every required input was found
}

type input struct {
	Name, Place string
	Required    bool
}

type event struct{ Name, WireName string }

// Draft returns the text of a profile. Whatever it could not guess is commented out.
func Draft(doc *apispec.Document) (string, error) {
	d := draft{
		Name:      cmp.Or(strings.TrimSpace(fmt.Sprintf("%.60s", comment(doc.Title))), "my-profile"),
		KeyHeader: doc.KeyHeader(),
		Amounts:   "integer",
	}
	routes := guessOperations(doc.Routes)
	for _, name := range profile.Actions {
		d.addAction(name, routes[name])
	}
	bound := slices.Collect(maps.Values(routes))
	for _, r := range doc.Routes {
		if !slices.Contains(bound, r) {
			d.Others = append(d.Others, r.ID)
		}
	}
	slices.Sort(d.Others)
	d.addEvents(doc.EventSamples())
	if sample := doc.ErrorSample(); sample != nil {
		d.ErrorBody = shape(sample, nil, guessErrorLeaf)
	}
	_, d.Settings, _ = strings.Cut(strings.ReplaceAll(string(spec.Profile), "\r", ""), "\nsettings:\n")

	t, err := template.New("").Funcs(template.FuncMap{"scalar": scalar, "lines": block, "comment": comment}).Parse(draftTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, d)
	return text.String(), err
}

func (d *draft) addAction(name engine.Action, route *apispec.Route) {
	a := action{Name: string(name), Complete: route != nil}
	var fields []apispec.Field
	if route != nil {
		fields, a.Operation, a.Route = route.RequestFields(), route.ID, route.Method+" "+route.Path
		if sample := route.AnswerSample(); sample != nil {
			a.Answer = shape(sample, nil, func(path []string, _ any) string { return guessLeaf(path, subject(name), "") })
		}
	}
	required, optional := profile.Inputs(name)
	for _, name := range slices.Concat(required, optional) {
		in := input{Name: name, Required: slices.Contains(required, name)}
		if f, ok := guessInput(name, fields); ok {
			in.Place = pathText(f.Path)
			fields = slices.DeleteFunc(fields, func(other apispec.Field) bool { return slices.Equal(other.Path, f.Path) })
			if name == "amount" {
				d.guessAmounts(f)
			}
		}
		a.Complete = a.Complete && (in.Place != "" || !in.Required)
		a.Inputs = append(a.Inputs, in)
	}
	d.Actions = append(d.Actions, a)
}

func (d *draft) guessAmounts(f apispec.Field) {
	if _, isText := f.Sample.(string); isText {
		d.Amounts = "decimal"
	} else if _, isNumber := f.Sample.(json.Number); isNumber && f.Type == "number" {
		d.Amounts = "number"
	}
}

func subject(action engine.Action) string {
	return cmp.Or(map[engine.Action]string{engine.RedeemVoucher: "redemption", engine.RedeemSponsor: "sponsor", engine.CreateScan: "scan"}[action], "voucher")
}

// addEvents makes one envelope of the webhooks' bodies, with a branch for each different shape.
func (d *draft) addEvents(samples map[string]any) {
	found := guessEvents(slices.Sorted(maps.Keys(samples)))
	shapes := map[string]string{}
	for _, t := range profile.EventTypes {
		e := event{Name: string(t), WireName: found[t]}
		own := cmp.Or(map[engine.EventType]string{engine.VoucherRedeemed: "redemption", engine.SponsorRedeemed: "sponsor"}[t], "voucher")
		if sample := samples[found[t]]; found[t] != "" && sample != nil {
			text := shape(sample, nil, func(path []string, value any) string {
				guess := guessEnvelopeLeaf(path, own)
				if name, ok := value.(string); ok && guess == ".type" && name != "string" && !slices.ContainsFunc(d.Events, func(e event) bool { return e.WireName == name }) {
					e.WireName = name
				}
				return guess
			})
			shapes[own] = cmp.Or(shapes[own], text)
		}
		d.Events = append(d.Events, e)
	}
	d.Envelope = cmp.Or(shapes["voucher"], shapes["redemption"], shapes["sponsor"])
	for _, branch := range [][2]string{{"redemption", ".data.redemption"}, {"sponsor", ".data.sponsor"}} {
		if text := shapes[branch[0]]; text != "" && text != d.Envelope {
			rest := "else " + d.Envelope + " end"
			if strings.HasPrefix(d.Envelope, "if ") {
				rest = "el" + d.Envelope
			}
			d.Envelope = "if " + branch[1] + " then " + text + " " + rest
		}
	}
	if d.Envelope != "" && !strings.Contains(d.Envelope, ": .id") {
		d.Envelope = "{id} + (" + d.Envelope + ")"
	}
}

// scalar quotes a YAML value unless it is plainly safe.
func scalar(text string) string {
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r > '~' || !unicode.IsLetter(r) && !strings.ContainsRune("._-0123456789", r) }) && text[0] != '-' && !strings.EqualFold(text, "null") {
		return text
	}
	return literal(text)
}

// block starts each line of an expression with the prefix.
func block(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix)
}

// comment keeps the spec's text on one line.
func comment(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
