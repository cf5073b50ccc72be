package profile

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile/apispec"
)

// typedRoutes lets the built-in format start serving before its spec has been parsed.
var typedRoutes = []Operation{
	{ID: "createScan", Method: http.MethodPost, Path: "/v1/scans", Action: engine.CreateScan, status: 201},
	{ID: "redeemSponsor", Method: http.MethodPost, Path: "/v1/sponsors/{id}/redeem", Action: engine.RedeemSponsor, status: 201},
	{ID: "issueVoucher", Method: http.MethodPost, Path: "/v1/vouchers", Action: engine.IssueVoucher, status: 201},
	{ID: "getVoucher", Method: http.MethodGet, Path: "/v1/vouchers/{code}", Action: engine.GetVoucher, status: 200},
	{ID: "reactivateVoucher", Method: http.MethodPost, Path: "/v1/vouchers/{code}/reactivate", Action: engine.ReactivateVoucher, status: 200},
	{ID: "redeemVoucher", Method: http.MethodPost, Path: "/v1/vouchers/{code}/redeem", Action: engine.RedeemVoucher, status: 201},
	{ID: "suspendVoucher", Method: http.MethodPost, Path: "/v1/vouchers/{code}/suspend", Action: engine.SuspendVoucher, status: 200},
	{ID: "voidVoucher", Method: http.MethodPost, Path: "/v1/vouchers/{code}/void", Action: engine.VoidVoucher, status: 200},
}

// typedInput reads a plainly valid request of the built-in format. It refuses nothing: whatever
// it is unsure of, it leaves to the spec by reporting false.
func typedInput(action engine.Action, vars map[string]string, body []byte) (in engine.Input, ok bool) {
	in.VoucherCode, in.SponsorID = vars["code"], vars["id"]
	if in.VoucherCode == "" && in.SponsorID == "" && action != engine.IssueVoucher && action != engine.CreateScan {
		return in, false
	}
	redeems := action == engine.RedeemVoucher || action == engine.RedeemSponsor
	issues, scans := action == engine.IssueVoucher, action == engine.CreateScan
	if len(body) == 0 {
		return in, !redeems && !issues && !scans
	}
	if apispec.WithinLimits(body) != nil || !json.Valid(body) {
		return in, false
	}
	rest := bytes.TrimSpace(body)
	if rest[0] != '{' {
		return in, false
	}
	// rest starts at the brace or comma before a member, or at the closing brace.
	for len(bytes.TrimSpace(rest[1:])) > 1 {
		var key, value []byte
		key, rest = nextValue(rest[1:])
		value, rest = nextValue(rest[1:])
		switch name := string(key); {
		case name == `"amount"` && (redeems || issues):
			var err error
			in.Amount, err = strconv.ParseInt(string(value), 10, 64)
			ok = err == nil
		case name == `"reference"` && redeems:
			in.Reference, ok = optionalString(value)
		case name == `"metadata"` && redeems:
			in.Metadata, ok = compact(value), true
		case name == `"label"` && issues:
			in.Label, ok = optionalString(value)
		case name == `"code"` && issues:
			in.VoucherCode, ok = optionalString(value)
			ok = ok && (value[0] == 'n' || plainCode(in.VoucherCode))
		case name == `"voucher_code"` && scans:
			in.VoucherCode, ok = optionalString(value)
		default:
			ok = bytes.IndexByte(key, '\\') < 0 // an escape may spell a known name
		}
		if !ok {
			return in, false
		}
	}
	return in, (in.Amount > 0 || !redeems && !issues) && (in.VoucherCode != "" || !scans)
}

// nextValue splits well-formed JSON at the first colon, comma or closing bracket outside a value.
func nextValue(b []byte) (value, rest []byte) {
	depth := 0
	for i := 0; ; i++ {
		switch c := b[i]; {
		case c == '"':
			i = apispec.StringEnd(b, i)
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ':' || c == ',' || c == '}'):
			return bytes.TrimSpace(b[:i]), b[i:]
		case c == '}' || c == ']':
			depth--
		}
	}
}

func optionalString(value []byte) (string, bool) {
	if value[0] != '"' {
		return "", value[0] == 'n'
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1]), true
	}
	var s string
	err := json.Unmarshal(value, &s)
	return s, err == nil
}

func compact(value []byte) []byte {
	if value[0] == 'n' {
		return nil
	}
	out := bytes.NewBuffer(make([]byte, 0, len(value)))
	_ = json.Compact(out, value) // well-formed already
	return out.Bytes()
}

func plainCode(code string) bool {
	return code != "" && len(code) <= 255 && code[0] != '.' &&
		!strings.ContainsFunc(code, func(r rune) bool { return r < ' ' || r == '/' || r == 0x7f })
}
