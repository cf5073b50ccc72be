package server

import "github.com/xquare/conformance/internal/xquare/engine"

// DefaultSecret signs what is forwarded. Like the default API key it is the same everywhere, so a
// handler is configured once, and it protects nothing. It is "xqmock-default-secret-01" in base64.
const DefaultSecret = "whsec_eHFtb2NrLWRlZmF1bHQtc2VjcmV0LTAx"

// Samples are vouchers to try things on.
var Samples = []engine.Input{
	{VoucherCode: "WELCOME-50", Amount: 5_000, Label: "Welcome gift"},
	{VoucherCode: "COFFEE-5", Amount: 500, Label: "Café au lait"},
	{VoucherCode: "PLENTY", Amount: 1_000_000_000_000, Label: "For load tests"},
}
