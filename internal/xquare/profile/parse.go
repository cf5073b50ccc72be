package profile

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/yamlfile"
	"github.com/xquare/conformance/spec"
)

// defaults returns a fresh copy of the built-in profile's document.
func defaults() (doc document) {
	if err := yaml.Unmarshal(spec.Profile, &doc); err != nil {
		panic(err)
	}
	return doc
}

// parse lays a profile's file over the defaults. The lists of actions and of event types say what
// an API has, so they are never merged, and another spec inherits neither.
func parse(root *yamlfile.Node, ownSpec bool) (document, error) {
	base, doc := defaults(), defaults()
	doc.Name = ""
	if !ownSpec || root.At("actions").Kind != yamlfile.Null {
		doc.Actions = nil
	}
	if !ownSpec || root.At("events", "types").Kind != yamlfile.Null {
		doc.Events.Types = nil
	}
	if root.At("auth").Kind != yamlfile.Null {
		doc.Auth = auth{}
	}
	if err := root.Decode(&doc); err != nil {
		return doc, err
	}
	for code, r := range doc.Errors.Refusals {
		doc.Errors.Refusals[code] = refusal{Status: cmp.Or(r.Status, base.Errors.Refusals[code].Status), Code: r.Code}
	}
	if ownSpec && !doc.Provisional {
		return doc, root.At("provisional").Errorf("the built-in spec is provisional; give the real one with --spec, or remove this line")
	}
	return doc, cmp.Or(
		knownKeys(root.At("actions"), names(base.Actions)),
		knownInputs(root.At("actions")),
		knownKeys(root.At("statuses"), names(base.Statuses)),
		knownKeys(root.At("events", "types"), names(base.Events.Types)),
		knownKeys(root.At("errors", "refusals"), names(base.Errors.Refusals)),
		checkSchema(doc, root),
		doc.Auth.check(root.At("auth")),
		distinct(root.At("statuses"), doc.Statuses),
		checkSettings(doc.Settings, root.At("settings")),
	)
}

func names[K ~string, V any](m map[K]V) []string {
	list := make([]string, 0, len(m))
	for key := range maps.Keys(m) {
		list = append(list, string(key))
	}
	slices.Sort(list)
	return list
}

func knownKeys(section *yamlfile.Node, known []string) error {
	for _, kid := range section.Kids {
		if !slices.Contains(known, kid.Key) {
			return kid.Errorf("unknown key; %s", yamlfile.Suggest(kid.Key, known))
		}
	}
	return nil
}

func knownInputs(actions *yamlfile.Node) error {
	for _, action := range actions.Kids {
		if err := knownKeys(action.At("inputs"), slices.Concat(Inputs(engine.Action(action.Key)))); err != nil {
			return err
		}
	}
	return nil
}

func distinct(section *yamlfile.Node, wireNames map[engine.VoucherStatus]string) error {
	owners := map[string]string{}
	for _, key := range names(wireNames) {
		name := wireNames[engine.VoucherStatus(key)]
		if owners[name] != "" {
			return section.At(key).Errorf("%s is called %q too; each needs a name of its own", owners[name], name)
		}
		owners[name] = key
	}
	return nil
}

func checkSettings(s settings, section *yamlfile.Node) error {
	switch parsed := s.engine(); {
	case parsed.DeliveryTimeout <= 0:
		return section.At("delivery_timeout").Errorf("write a duration above zero, such as 10s")
	case parsed.GuardExpiry <= 0 && s.GuardExpiry != "never":
		return section.At("guard_expiry").Errorf("write never, or a duration above zero, such as 720h")
	case s.DisabledAfter < s.FailingAfter:
		return section.At("disabled_after").Errorf("%d is less than failing_after, which is %d", s.DisabledAfter, s.FailingAfter)
	}
	return nil
}

var profileSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	const url = "schema:///profile.schema.json"
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(spec.ProfileSchema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(url, schema); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
})

// checkSchema holds the decoded document, not the file, against the published schema, because
// decoding has by now made sense of such things as a name that looks like a number.
func checkSchema(doc document, root *yamlfile.Node) error {
	schema, err := profileSchema()
	if err != nil {
		return err
	}
	text, err := yaml.Marshal(doc)
	if err != nil {
		return err
	}
	var value any
	if err := yaml.Unmarshal(text, &value); err != nil {
		return root.Errorf("a key or value cannot be used: %v", err)
	}
	cause, invalid := errors.AsType[*jsonschema.ValidationError](schema.Validate(value))
	if !invalid {
		return nil
	}
	for len(cause.Causes) > 0 {
		if k, ofName := cause.ErrorKind.(*kind.PropertyNames); ofName {
			section := root.At("events", "headers")
			if _, inAuth := doc.Auth.Also[k.Property]; inAuth {
				section = root.At("auth", "also")
			}
			return section.Errorf("a header's name has only letters, digits and hyphens")
		}
		cause = cause.Causes[0]
	}
	node := root.At(cause.InstanceLocation...)
	switch k := cause.ErrorKind.(type) {
	case *kind.Required:
		return node.Errorf("something required is missing; add %s", strings.Join(k.Missing, " and "))
	case *kind.Pattern:
		if node.Path() == "settings."+node.Key {
			return node.Errorf("found %s; write a duration in ms, s, m or h, such as 10s or 720h", node.Shown())
		}
	}
	return node.Errorf("found %s; %s", node.Shown(), cause.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
}
