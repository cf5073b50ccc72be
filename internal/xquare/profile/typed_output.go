package profile

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/xquare/conformance/internal/xquare/engine"
)

// The built-in format's bodies are written by hand, which is four to five times as fast as package
// json, with one allocation for its three. Every call and every attempt of a delivery makes one.
// BenchmarkAnswer measures it.

// scratchSize holds a usual answer or event on the stack. What is returned is an exact copy,
// because the engine keeps it for a day.
const scratchSize = 768

func typedAnswer(action engine.Action, res engine.Result) []byte {
	b := make([]byte, 0, scratchSize)
	switch action {
	case engine.RedeemVoucher, engine.RedeemSponsor:
		b = appendRedemption(b, res.Redemption)
	case engine.CreateScan:
		b = appendText(b, `{"id":`, res.Scan.ID)
		b = appendText(b, `,"voucher_code":`, res.Scan.VoucherCode)
		b = append(appendTime(b, `,"created_at":`, res.Scan.CreatedAt), '}')
	case engine.GetVoucher:
		b = appendVoucher(b, res.Voucher)
		b = append(b[:len(b)-1], `,"redemptions":[`...)
		for i := range res.Redemptions {
			b = append(appendRedemption(b, &res.Redemptions[i]), ',')
		}
		b = append(bytes.TrimSuffix(b, []byte(",")), "]}"...)
	default:
		b = appendVoucher(b, res.Voucher)
	}
	return bytes.Clone(b)
}

func typedEvent(e engine.Event) []byte {
	b := make([]byte, 0, scratchSize)
	b = appendText(b, `{"id":`, e.ID)
	b = appendText(b, `,"type":`, string(e.Type))
	b = append(appendTime(b, `,"created_at":`, e.CreatedAt), `,"data":{`...)
	if e.Voucher != nil {
		b = append(appendVoucher(append(b, `"voucher":`...), e.Voucher), ',')
	}
	if e.Sponsor != nil {
		b = appendText(b, `"sponsor":{"id":`, e.Sponsor.ID)
		b = append(appendInt(b, `,"allowance":`, e.Sponsor.Allowance), "},"...)
	}
	if e.Redemption != nil {
		b = appendRedemption(append(b, `"redemption":`...), e.Redemption)
	}
	return bytes.Clone(append(bytes.TrimSuffix(b, []byte(",")), "}}"...))
}

func typedError(code, message string) []byte {
	b := make([]byte, 0, scratchSize)
	b = appendText(b, `{"error":{"code":`, code)
	return bytes.Clone(append(appendText(b, `,"message":`, message), "}}"...))
}

func appendVoucher(b []byte, v *engine.Voucher) []byte {
	b = appendText(b, `{"code":`, v.Code)
	b = appendText(b, `,"label":`, v.Label)
	b = appendInt(b, `,"amount":`, v.Amount)
	b = appendInt(b, `,"balance":`, v.Balance)
	b = appendText(b, `,"status":`, string(v.Status))
	return append(appendTime(b, `,"updated_at":`, v.UpdatedAt), '}')
}

func appendRedemption(b []byte, r *engine.Redemption) []byte {
	b = appendText(b, `{"id":`, r.ID)
	if r.SponsorID != "" {
		b = appendText(b, `,"sponsor_id":`, r.SponsorID)
	} else {
		b = appendText(b, `,"voucher_code":`, r.VoucherCode)
	}
	b = appendInt(b, `,"amount":`, r.Amount)
	b = appendText(b, `,"reference":`, r.Reference)
	b = append(append(b, `,"metadata":`...), r.Metadata...)
	if len(r.Metadata) == 0 {
		b = append(b, "null"...)
	}
	return append(appendTime(b, `,"created_at":`, r.CreatedAt), '}')
}

func appendInt(b []byte, key string, n int64) []byte {
	return strconv.AppendInt(append(b, key...), n, 10)
}

func appendTime(b []byte, key string, t time.Time) []byte {
	// Package time has a short cut for RFC 3339 in whole seconds, and none for milliseconds.
	b = t.UTC().AppendFormat(append(append(b, key...), '"'), time.RFC3339)
	ms := t.Nanosecond() / 1e6
	return append(b[:len(b)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z', '"')
}

func appendText(b []byte, key, s string) []byte {
	b = append(b, key...)
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := gojq.Marshal(s) // never fails
			return append(b, quoted...)
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

// typedRequest posts an amount to a path under /v1/vouchers. It spares the mock's banner, which
// shows such a request, the loading of the spec.
func typedRequest(baseURL, path string, in engine.Input) (*http.Request, []byte, error) {
	body := appendInt(nil, `{"amount":`, in.Amount)
	if in.Reference != "" {
		body = appendText(body, `,"reference":`, in.Reference)
	}
	body = append(body, '}')
	address := strings.TrimSuffix(baseURL, "/") + "/v1/vouchers" + path
	r, err := http.NewRequest(http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	r.Header.Set("Content-Type", jsonType)
	return r, body, nil
}
