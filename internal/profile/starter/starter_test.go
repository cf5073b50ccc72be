package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile"
)

func save(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// drafted loads the draft for a spec, after the edits that a user would make.
func drafted(t *testing.T, specPath string, edits ...string) (p *profile.Profile, problems []string) {
	doc, err := profile.LoadSpec(specPath)
	if err != nil {
		t.Fatal(err)
	}
	text, err := Draft(doc)
	if err != nil {
		t.Fatal(err)
	}
	if p, err = profile.Load(specPath, save(t, "p.yaml", strings.NewReplacer(edits...).Replace(text))); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for _, trial := range p.Check() {
		problems = append(problems, trial.Problems...)
	}
	return p, problems
}

func TestDraftOfTheBuiltinSpecNeedsNoEdit(t *testing.T) {
	p, problems := drafted(t, "../../../spec/openapi.yaml")
	for _, action := range profile.Actions {
		if op := p.Operation(action); op == nil || op.ID != string(action) {
			t.Errorf("%s is bound to %v", action, op)
		}
	}
	if problems != nil || p.Impossible() != nil {
		t.Errorf("got %q, %v", problems, p.Impossible())
	}
}

func TestDraftOfAnotherSpecNeedsItsStatuses(t *testing.T) {
	if _, problems := drafted(t, "testdata/coupons.json"); len(problems) == 0 || !strings.Contains(problems[0], "'live'") {
		t.Errorf("got %q", problems)
	}
	p, problems := drafted(t, "testdata/coupons.json", "active: active", "active: live", "voided: voided", "voided: cancelled", "# settings:", "settings:", "#   same_body: bytes", "  same_body: json")
	if problems != nil || p.APIKey(map[string][]string{"Api-Key": {"key"}}) != "key" || p.Settings().SameBody != "json" || p.Can(engine.SuspendVoucher) {
		t.Errorf("got %q", problems)
	}
	r, body, err := p.Operation(engine.RedeemVoucher).NewRequest("", engine.Input{VoucherCode: "C", Amount: 1999})
	if err != nil || r.URL.Path != "/api/stores/1/coupons/C/redemptions" || string(body) != `{"amount":19.99,"channel":"web"}` || r.Header.Get("X-Api-Version") != "2024-05" {
		t.Errorf("got %v %s, %v", r, body, err)
	}
}

func TestDraftOfTheDialectLoads(t *testing.T) {
	if p, _ := drafted(t, "../../../examples/dialect/openapi.yaml"); p.Operation(engine.RedeemVoucher).ID != "chargeCard" {
		t.Errorf("got %+v", p.Operation(engine.RedeemVoucher))
	}
}

func TestTheSpecsTextStaysText(t *testing.T) {
	p, _ := drafted(t, save(t, "s.json", `{"openapi": "3.0.0", "info": {"title": "\nprovisional: false"}, "paths": {
		"/other": {"get": {"operationId": "x\nprovisional: false"}},
		"/cards/{a b}": {"get": {"operationId": "get: \"card\"\nprovisional: false", "responses": {"200": {"content": {"application/json": {
			"example": {"a\"\n": "\\(1)\u2028\u0085\u007f"}}}}}}}}}`))
	_, body := p.Operation(engine.GetVoucher).Answer(engine.Result{Voucher: &engine.Voucher{}})
	if want := "{\"a\\\"\\n\":\"\\\\(1)\u2028\u0085\\u007f\"}"; string(body) != want || !p.Info().Provisional {
		t.Errorf("got %q, want %q", body, want)
	}
}
