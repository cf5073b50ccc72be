package control

import (
	"encoding/json"

	"github.com/xquare/conformance/internal/engine"
	doc "github.com/xquare/conformance/mock/control"
)

func apiKeyDoc(k engine.APIKey) doc.APIKey { return doc.APIKey{Key: k.Key, Status: string(k.Status)} }

func listAPIKeys(r *request) (any, error) { return list(r, r.space.APIKeys, apiKeyDoc) }

func createAPIKey(r *request) (any, error) {
	key, err := r.space.CreateAPIKey()
	return apiKeyDoc(key), err
}

func revokeAPIKey(r *request) (any, error)  { return setAPIKey(r, engine.KeyRevoked) }
func barAPIKey(r *request) (any, error)     { return setAPIKey(r, engine.KeyBarred) }
func restoreAPIKey(r *request) (any, error) { return setAPIKey(r, engine.KeyActive) }

func setAPIKey(r *request, status engine.KeyStatus) (any, error) {
	key := engine.APIKey{Key: r.variable("key"), Status: status}
	return apiKeyDoc(key), r.space.SetAPIKey(key.Key, status)
}

func billingDoc(b engine.Billing) doc.Billing {
	d := doc.Billing{Suspended: b.Suspended, Payer: b.Payer, Charged: b.Charged}
	if b.Limited {
		d.Credits = &b.Credits
	}
	return d
}

func getBilling(r *request) (any, error) { return billingDoc(r.space.Billing()), nil }

func patchBilling(r *request) (any, error) {
	var in struct {
		Credits   json.RawMessage `json:"credits"` // null differs from absent
		Suspended *bool           `json:"suspended"`
		Payer     *bool           `json:"payer"`
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	patch := engine.BillingPatch{Suspended: in.Suspended, Payer: in.Payer, Unlimited: string(in.Credits) == "null"}
	if in.Credits != nil && json.Unmarshal(in.Credits, &patch.Credits) != nil {
		return nil, invalid(`The field "credits" must be a whole number that fits in 63 bits, or null for unlimited.`)
	}
	b, err := r.space.PatchBilling(patch)
	return billingDoc(b), err
}
