package control

import (
	"encoding/json"

	"github.com/xquare/conformance/internal/xquare/engine"
	doc "github.com/xquare/conformance/mock/control"
)

func apiKeyDoc(k engine.APIKey) doc.APIKey { return doc.APIKey{Key: k.Key, Status: string(k.Status)} }

func listAPIKeys(r *request) (doc.Page[doc.APIKey], error) {
	return list(r, r.space.APIKeys, apiKeyDoc)
}

func createAPIKey(r *request, in doc.NewAPIKey) (doc.APIKey, error) {
	key, err := r.space.CreateAPIKey(in.Key)
	return apiKeyDoc(key), err
}

func revokeAPIKey(r *request) (doc.APIKey, error)  { return setAPIKey(r, engine.KeyRevoked) }
func barAPIKey(r *request) (doc.APIKey, error)     { return setAPIKey(r, engine.KeyBarred) }
func restoreAPIKey(r *request) (doc.APIKey, error) { return setAPIKey(r, engine.KeyActive) }

func setAPIKey(r *request, status engine.KeyStatus) (doc.APIKey, error) {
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

func getBilling(r *request) (doc.Billing, error) { return billingDoc(r.space.Billing()), nil }

func patchBilling(r *request, in doc.BillingPatch) (doc.Billing, error) {
	patch := engine.BillingPatch{Suspended: in.Suspended, Payer: in.Payer, Unlimited: string(in.Credits) == "null"}
	if in.Credits != nil && json.Unmarshal(in.Credits, &patch.Credits) != nil {
		return doc.Billing{}, invalid(`The field "credits" must be a whole number that fits in 63 bits, or null for unlimited.`)
	}
	b, err := r.space.PatchBilling(patch)
	return billingDoc(b), err
}
