package profile

import (
	"time"

	"github.com/xquare/conformance/internal/xquare/engine"
)

// document is a profile's file. spec/profile.schema.json describes it.
type document struct {
	Name        string                          `yaml:"name,omitempty"`
	Provisional bool                            `yaml:"provisional"`
	Auth        auth                            `yaml:"auth"`
	Amounts     amounts                         `yaml:"amounts"`
	Times       string                          `yaml:"times"`
	Actions     map[engine.Action]binding       `yaml:"actions"`
	Records     records                         `yaml:"records"`
	Statuses    map[engine.VoucherStatus]string `yaml:"statuses"`
	Events      events                          `yaml:"events"`
	Errors      errorFormat                     `yaml:"errors"`
	Signature   signature                       `yaml:"signature"`
	Settings    settings                        `yaml:"settings"`
}

// binding ties one of the ledger's actions to an operation of the spec.
type binding struct {
	Operation string            `yaml:"operation,omitempty"`
	When      map[string]any    `yaml:"when,omitempty"`
	Inputs    map[string]string `yaml:"inputs"`
	Answer    string            `yaml:"answer,omitempty"`
	Status    int               `yaml:"status,omitempty"`
}

type records struct {
	Voucher    string `yaml:"voucher"`
	Sponsor    string `yaml:"sponsor"`
	Redemption string `yaml:"redemption"`
	Scan       string `yaml:"scan"`
}

type events struct {
	Envelope string                      `yaml:"envelope"`
	Types    map[engine.EventType]string `yaml:"types"`
	Headers  map[string]string           `yaml:"headers"`
}

type errorFormat struct {
	Body     string                  `yaml:"body"`
	Refusals map[engine.Code]refusal `yaml:"refusals"`
}

type refusal struct {
	Status int    `yaml:"status,omitempty"`
	Code   string `yaml:"code,omitempty"`
}

type signature struct {
	Scheme          string `yaml:"scheme,omitempty"`
	Header          string `yaml:"header,omitempty"`
	Algorithm       string `yaml:"algorithm,omitempty"`
	Signs           string `yaml:"signs,omitempty"`
	Encoding        string `yaml:"encoding,omitempty"`
	Value           string `yaml:"value,omitempty"`
	TimestampHeader string `yaml:"timestamp_header,omitempty"`
}

type settings struct {
	SameBody             string `yaml:"same_body"`
	MaxKeyLength         int    `yaml:"max_key_length"`
	KeysIgnoreCase       bool   `yaml:"keys_ignore_case"`
	WindowFrom           string `yaml:"window_from"`
	OtherBodyInProgress  string `yaml:"other_body_in_progress"`
	OnHangUp             string `yaml:"on_hang_up"`
	InProgressRetryAfter int    `yaml:"in_progress_retry_after"`
	GuardExpiry          string `yaml:"guard_expiry"`
	Jitter               string `yaml:"jitter"`
	RetryAfterDates      bool   `yaml:"retry_after_dates"`
	DeliveryTimeout      string `yaml:"delivery_timeout"`
	FailingAfter         int    `yaml:"failing_after"`
	DisabledAfter        int    `yaml:"disabled_after"`
	WhileStopped         string `yaml:"while_stopped"`
	ResendDelivered      bool   `yaml:"resend_delivered"`
}

func (s settings) engine() engine.Settings {
	expiry, _ := time.ParseDuration(s.GuardExpiry) // "never" gives 0
	timeout, _ := time.ParseDuration(s.DeliveryTimeout)
	return engine.Settings{
		SameBody:             s.SameBody,
		MaxKeyLength:         s.MaxKeyLength,
		KeysIgnoreCase:       s.KeysIgnoreCase,
		WindowFrom:           s.WindowFrom,
		OtherBodyInProgress:  s.OtherBodyInProgress,
		OnHangUp:             s.OnHangUp,
		InProgressRetryAfter: s.InProgressRetryAfter,
		GuardExpiry:          expiry,
		Jitter:               s.Jitter,
		RetryAfterDates:      s.RetryAfterDates,
		DeliveryTimeout:      timeout,
		FailingAfter:         s.FailingAfter,
		DisabledAfter:        s.DisabledAfter,
		WhileStopped:         s.WhileStopped,
		ResendDelivered:      s.ResendDelivered,
	}
}
