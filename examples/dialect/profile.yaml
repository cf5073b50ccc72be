# yaml-language-server: $schema=../../spec/profile.schema.json
name: gift-cards-2
provisional: true # an invented format, so no certificate under it is one for XQUARE's own

auth: {header: X-Partner-Token}
amounts: {format: decimal, decimals: 2}
times: unix_milliseconds
statuses: {active: OPEN, suspended: FROZEN, voided: CLOSED}

records:
  voucher: |
    {
      number: .code, title: .label, state: .status, changed: .updated_at,
      funds: {loaded: {value: .amount, currency: "EUR"}, left: {value: .balance, currency: "EUR"}}
    }
  redemption: |
    {uid: .id, total: {value: .amount, currency: "EUR"}, order: {receipt: .reference, extras: .metadata}, booked: .created_at}
  sponsor: |
    {name: .id, left: {value: .allowance, currency: "EUR"}}

actions:
  issueVoucher:
    operation: sellCard
    inputs: {amount: .body.card.load.value, voucher_code: .body.card.number, label: .body.card.title}
    answer: &card "{result: .voucher}"
  getVoucher:
    operation: findCard
    inputs: {voucher_code: .query.number}
    answer: *card
  suspendVoucher:
    operation: freezeCard
    inputs: {voucher_code: .path.number}
    answer: *card
  reactivateVoucher:
    operation: thawCard
    inputs: {voucher_code: .path.number}
    answer: *card
  voidVoucher:
    operation: closeCard
    inputs: {voucher_code: .path.number}
  redeemVoucher:
    operation: chargeCard
    inputs:
      voucher_code: .body.source.card_number
      <<: &charge {amount: .body.total.value, reference: .body.order.receipt, metadata: .body.order.extras}
    answer: "{result: .redemption}"
  redeemSponsor:
    operation: drawFromFund
    inputs:
      sponsor_id: .path.fund
      <<: *charge
    answer: "{result: .redemption}"
  createScan:
    operation: swipeCard
    inputs: {voucher_code: .query.card}
    answer: "{swipe: .scan.id}"

events:
  envelope: |
    {
      meta: {uid: .id, topic: .type, emitted: .created_at},
      payload: {card: .data.voucher, fund: .data.sponsor, charge: .data.redemption} | with_entries(select(.value))
    }
  headers:
    X-Partner-Topic: .meta.topic
  types:
    voucher.issued: CARD_SOLD
    voucher.redeemed: CARD_CHARGED
    voucher.suspended: CARD_FROZEN
    voucher.reactivated: CARD_THAWED
    voucher.voided: CARD_CLOSED
    sponsor.redeemed: FUND_DRAWN

errors:
  body: "{problems: [{reason: .code | ascii_upcase, detail: .message, http: .status}]}"
  refusals:
    idempotency_request_in_progress: {code: key_busy}
    idempotency_key_reused: {code: key_taken}
    insufficient_balance: {status: 400, code: funds_too_low}
    credits_exhausted: {status: 403}

signature:
  scheme: hmac
  header: X-Partner-Signature
  algorithm: sha512
  signs: '"\(.timestamp):\(.body)"'
  encoding: base64
  value: '"t=\(.timestamp);mac=\(.signature)"'
