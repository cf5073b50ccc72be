package engine

import (
	"errors"
	"fmt"
)

// Code names the cause of a Refusal. A profile gives each its status and its wire spelling.
type Code string

// The causes of refusals, with the built-in profile's status for each.
const (
	InvalidRequest      Code = "invalid_request"                 // 400
	KeyRequired         Code = "idempotency_key_required"        // 400
	KeyInvalid          Code = "idempotency_key_invalid"         // 400
	Unauthorized        Code = "unauthorized"                    // 401
	CreditsExhausted    Code = "credits_exhausted"               // 402
	CreditsSuspended    Code = "credits_suspended"               // 402
	NoPayer             Code = "no_payer"                        // 402
	AllowanceExhausted  Code = "allowance_exhausted"             // 402
	Forbidden           Code = "forbidden"                       // 403
	NotFound            Code = "not_found"                       // 404, of a route
	VoucherNotFound     Code = "voucher_not_found"               // 404
	SponsorNotFound     Code = "sponsor_not_found"               // 404
	MethodNotAllowed    Code = "method_not_allowed"              // 405
	RequestTimeout      Code = "request_timeout"                 // 408
	KeyReused           Code = "idempotency_key_reused"          // 409
	InProgress          Code = "idempotency_request_in_progress" // 409
	BodyTooLarge        Code = "body_too_large"                  // 413
	UnsupportedEncoding Code = "unsupported_encoding"            // 415, under every profile
	InsufficientBalance Code = "insufficient_balance"            // 422
	InvalidStatus       Code = "invalid_status"                  // 422
	CodeInUse           Code = "code_in_use"                     // 422
	LimitExceeded       Code = "limit_exceeded"                  // 422
	TooEarly            Code = "too_early"                       // 425
	RateLimited         Code = "rate_limited"                    // 429
	InternalError       Code = "internal_error"                  // 500
	Unavailable         Code = "service_unavailable"             // 503
	InsufficientStorage Code = "insufficient_storage"            // 507
)

// Refusal is an answer of "no", with a Message for a person.
type Refusal struct {
	Code    Code
	Message string
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Message }

// AsRefusal finds the Refusal in an error. Any other error becomes an InternalError.
func AsRefusal(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	return &Refusal{Code: InternalError, Message: err.Error()}
}

func refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

func missing(what, id string) *Refusal { return refuse(NotFound, "There is no %s %.80q.", what, id) }
