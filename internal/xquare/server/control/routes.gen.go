// Code generated from spec/control.yaml by `go generate ./spec`. DO NOT EDIT.

package control

import doc "github.com/xquare/conformance/mock/control"

var routes = []route{
	{method: "GET", path: "/health", status: 200, answer: gives[doc.Health](health)},
	{method: "GET", path: "/info", status: 200, answer: gives[doc.Info](getInfo)},
	{method: "GET", path: "/openapi.yaml", status: 200, answer: gives[yamlText](getDescription)},
	{method: "GET", path: "/spaces", status: 200, answer: lists[doc.Space](listSpaces), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "POST", path: "/spaces", status: 201, answer: takes[doc.SpaceOptions, doc.Space](createSpace), body: []input{
		{name: "speed"},
		{name: "seed"},
		{name: "api_key"},
	}},
	{method: "GET", path: "/spaces/{space}", status: 200, answer: gives[doc.Space](getSpace)},
	{method: "DELETE", path: "/spaces/{space}", status: 204, answer: does(deleteSpace)},
	{method: "POST", path: "/spaces/{space}/reset", status: 200, answer: gives[doc.Space](resetSpace)},
	{method: "GET", path: "/spaces/{space}/clock", status: 200, answer: gives[doc.Clock](getClock)},
	{method: "PATCH", path: "/spaces/{space}/clock", status: 200, answer: takes[doc.NewSpeed, doc.Clock](setSpeed), body: []input{
		{name: "speed", required: true},
	}},
	{method: "POST", path: "/spaces/{space}/clock/advance", status: 200, answer: takes[doc.Advance, doc.Clock](advance), body: []input{
		{name: "by", required: true},
	}},
	{method: "POST", path: "/spaces/{space}/clock/next", status: 200, answer: gives[doc.Clock](advanceToNextAttempt)},
	{method: "GET", path: "/spaces/{space}/api-keys", status: 200, answer: lists[doc.APIKey](listAPIKeys), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "POST", path: "/spaces/{space}/api-keys", status: 201, answer: takes[doc.NewAPIKey, doc.APIKey](createAPIKey), body: []input{
		{name: "key"},
	}},
	{method: "POST", path: "/spaces/{space}/api-keys/{key}/revoke", status: 200, answer: gives[doc.APIKey](revokeAPIKey)},
	{method: "POST", path: "/spaces/{space}/api-keys/{key}/bar", status: 200, answer: gives[doc.APIKey](barAPIKey)},
	{method: "POST", path: "/spaces/{space}/api-keys/{key}/restore", status: 200, answer: gives[doc.APIKey](restoreAPIKey)},
	{method: "GET", path: "/spaces/{space}/billing", status: 200, answer: gives[doc.Billing](getBilling)},
	{method: "PATCH", path: "/spaces/{space}/billing", status: 200, answer: takes[doc.BillingPatch, doc.Billing](patchBilling), body: []input{
		{name: "credits"},
		{name: "suspended"},
		{name: "payer"},
	}},
	{method: "POST", path: "/spaces/{space}/actions", status: 201, answer: takes[doc.Action, doc.Event](perform), body: []input{
		{name: "action", required: true, choices: []string{"issueVoucher", "redeemVoucher", "suspendVoucher", "reactivateVoucher", "voidVoucher", "redeemSponsor"}},
		{name: "voucher_code"},
		{name: "sponsor_id"},
		{name: "amount", least: 1},
		{name: "label"},
		{name: "reference"},
		{name: "metadata"},
	}},
	{method: "POST", path: "/spaces/{space}/triggers", status: 201, answer: takes[doc.Trigger, doc.Triggered](trigger), body: []input{
		{name: "event", required: true},
		{name: "voucher_code"},
		{name: "sponsor_id"},
		{name: "amount", least: 1},
		{name: "duplicate"},
		{name: "out_of_order"},
	}},
	{method: "GET", path: "/spaces/{space}/vouchers", status: 200, answer: lists[doc.Voucher](listVouchers), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "GET", path: "/spaces/{space}/vouchers/{code}", status: 200, answer: gives[doc.Voucher](getVoucher)},
	{method: "GET", path: "/spaces/{space}/sponsors", status: 200, answer: lists[doc.Sponsor](listSponsors), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "POST", path: "/spaces/{space}/sponsors", status: 201, answer: takes[doc.NewSponsor, doc.Sponsor](createSponsor), body: []input{
		{name: "id"},
		{name: "allowance", required: true},
	}},
	{method: "GET", path: "/spaces/{space}/sponsors/{id}", status: 200, answer: gives[doc.Sponsor](getSponsor)},
	{method: "PATCH", path: "/spaces/{space}/sponsors/{id}", status: 200, answer: takes[doc.SponsorPatch, doc.Sponsor](patchSponsor), body: []input{
		{name: "allowance", required: true},
	}},
	{method: "GET", path: "/spaces/{space}/scans", status: 200, answer: lists[doc.Scan](listScans), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "GET", path: "/spaces/{space}/events", status: 200, answer: lists[doc.Event](listEvents), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "GET", path: "/spaces/{space}/endpoints", status: 200, answer: lists[doc.Endpoint](listEndpoints), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "POST", path: "/spaces/{space}/endpoints", status: 201, answer: takes[doc.EndpointOptions, doc.Endpoint](createEndpoint), body: []input{
		{name: "url", required: true},
		{name: "secret"},
		{name: "events"},
	}},
	{method: "GET", path: "/spaces/{space}/endpoints/{id}", status: 200, answer: gives[doc.Endpoint](getEndpoint)},
	{method: "DELETE", path: "/spaces/{space}/endpoints/{id}", status: 204, answer: does(removeEndpoint)},
	{method: "POST", path: "/spaces/{space}/endpoints/{id}/resume", status: 200, answer: gives[doc.Endpoint](resumeEndpoint)},
	{method: "GET", path: "/spaces/{space}/notices", status: 200, answer: lists[doc.Notice](listNotices), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "GET", path: "/spaces/{space}/deliveries", status: 200, answer: lists[doc.Delivery](listDeliveries), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
		{name: "endpoint_id"},
		{name: "search"},
		{name: "status", choices: []string{"pending", "delivered", "failed"}},
	}},
	{method: "GET", path: "/spaces/{space}/deliveries/{id}", status: 200, answer: gives[doc.Delivery](getDelivery)},
	{method: "POST", path: "/spaces/{space}/deliveries/{id}/resend", status: 200, answer: gives[doc.Delivery](resend)},
	{method: "POST", path: "/spaces/{space}/deliveries/{id}/duplicate", status: 200, answer: gives[doc.Delivery](duplicate)},
	{method: "GET", path: "/spaces/{space}/faults", status: 200, answer: lists[doc.ArmedFault](listFaults), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
	}},
	{method: "POST", path: "/spaces/{space}/faults", status: 201, answer: takes[doc.Fault, doc.ArmedFault](armFault), body: []input{
		{name: "operation"},
		{name: "method"},
		{name: "times", least: 1},
		{name: "when", choices: []string{"before", "after"}},
		{name: "action", required: true, choices: []string{"respond", "delay", "hold", "drop", "reset", "truncate"}},
		{name: "status", least: 200},
		{name: "code"},
		{name: "retry_after"},
		{name: "body"},
		{name: "duration"},
	}},
	{method: "GET", path: "/spaces/{space}/faults/{id}", status: 200, answer: gives[doc.ArmedFault](getFault)},
	{method: "POST", path: "/spaces/{space}/faults/{id}/release", status: 200, answer: gives[doc.ArmedFault](releaseFault)},
	{method: "GET", path: "/spaces/{space}/chaos", status: 200, answer: gives[doc.Chaos](getChaos)},
	{method: "PATCH", path: "/spaces/{space}/chaos", status: 200, answer: takes[doc.Chaos, doc.Chaos](setChaos), body: []input{
		{name: "rate", required: true},
	}},
	{method: "GET", path: "/spaces/{space}/summary", status: 200, answer: gives[doc.Summary](getSummary)},
	{method: "GET", path: "/spaces/{space}/journal", status: 200, answer: gives[doc.JournalPage](listJournal), query: []input{
		{name: "limit", least: 1},
		{name: "cursor"},
		{name: "order", choices: []string{"oldest", "newest"}},
		{name: "kind", choices: []string{"call", "attempt", "event", "delivery", "endpoint", "control"}},
		{name: "disposition", choices: []string{"first", "replayed", "guarded", "reused", "in_progress", "not_stored", "unkeyed", "rejected"}},
		{name: "mark", choices: []string{"hint", "chaos"}},
		{name: "search"},
		{name: "wait"},
	}},
	{method: "GET", path: "/spaces/{space}/journal/{seq}", status: 200, answer: gives[doc.Entry](getEntry)},
}
