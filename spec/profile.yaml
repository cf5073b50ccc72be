# yaml-language-server: $schema=profile.schema.json
#
# The built-in profile: it binds openapi.yaml to the ledger, and supplies the default for whatever
# another profile leaves out. Inputs and shapes are jq expressions. See docs/profiles.md.
name: provisional-1
provisional: true

auth:
  header: Authorization
  scheme: Bearer

amounts:
  format: integer
  decimals: 2

times: milliseconds

actions:
  issueVoucher:
    operation: issueVoucher
    inputs: {amount: .body.amount, voucher_code: .body.code, label: .body.label}
    answer: .voucher
  getVoucher:
    operation: getVoucher
    inputs: {voucher_code: .path.code}
    answer: .voucher + {redemptions}
  redeemVoucher:
    operation: redeemVoucher
    inputs: {voucher_code: .path.code, amount: .body.amount, reference: .body.reference, metadata: .body.metadata}
    answer: .redemption
  suspendVoucher:
    operation: suspendVoucher
    inputs: {voucher_code: .path.code}
    answer: .voucher
  reactivateVoucher:
    operation: reactivateVoucher
    inputs: {voucher_code: .path.code}
    answer: .voucher
  voidVoucher:
    operation: voidVoucher
    inputs: {voucher_code: .path.code}
    answer: .voucher
  redeemSponsor:
    operation: redeemSponsor
    inputs: {sponsor_id: .path.id, amount: .body.amount, reference: .body.reference, metadata: .body.metadata}
    answer: .redemption
  createScan:
    operation: createScan
    inputs: {voucher_code: .body.voucher_code}
    answer: .scan

records:
  voucher: "{code, label, amount, balance, status, updated_at}"
  sponsor: "{id, allowance}"
  redemption: "{id, amount, reference, metadata, created_at} + if .sponsor_id then {sponsor_id} else {voucher_code} end"
  scan: "{id, voucher_code, created_at}"

statuses:
  active: active
  suspended: suspended
  voided: voided

events:
  envelope: "{id, type, created_at, data}"
  types:
    voucher.issued: voucher.issued
    voucher.redeemed: voucher.redeemed
    voucher.suspended: voucher.suspended
    voucher.reactivated: voucher.reactivated
    voucher.voided: voucher.voided
    sponsor.redeemed: sponsor.redeemed

errors:
  body: "{error: {code, message}}"
  refusals:
    invalid_request: {status: 400}
    idempotency_key_required: {status: 400}
    idempotency_key_invalid: {status: 400}
    unauthorized: {status: 401}
    credits_exhausted: {status: 402}
    credits_suspended: {status: 402}
    no_payer: {status: 402}
    allowance_exhausted: {status: 402}
    forbidden: {status: 403}
    not_found: {status: 404}
    voucher_not_found: {status: 404}
    sponsor_not_found: {status: 404}
    method_not_allowed: {status: 405}
    request_timeout: {status: 408}
    idempotency_key_reused: {status: 409}
    idempotency_request_in_progress: {status: 409}
    body_too_large: {status: 413}
    insufficient_balance: {status: 422}
    invalid_status: {status: 422}
    code_in_use: {status: 422}
    limit_exceeded: {status: 422}
    too_early: {status: 425}
    rate_limited: {status: 429}
    internal_error: {status: 500}
    service_unavailable: {status: 503}
    insufficient_storage: {status: 507}

signature:
  scheme: standard-webhooks

settings:
  same_body: bytes
  max_key_length: 255
  keys_ignore_case: false
  window_from: arrival
  other_body_in_progress: reused
  on_hang_up: finish
  in_progress_retry_after: 1
  guard_expiry: never
  jitter: shorter
  retry_after_dates: false
  delivery_timeout: 10s
  failing_after: 1
  disabled_after: 5
  while_stopped: fail
  resend_delivered: false
