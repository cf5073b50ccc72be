# yaml-language-server: $schema=../../spec/profile.schema.json
name: gift-cards-2
provisional: true # an invented format, so no certificate under it is one for XQUARE's own

auth:
  header: X-App-Token
  also: {X-App-Id: test-shop}

statuses: {active: ACTIVE, suspended: BLOCKED, voided: DEACTIVATED}

records:
  voucher: |
    {gift_card_gan: .code, gift_card_balance_money: {amount: .balance, currency: "EUR"}, state: .status}
  redemption: |
    {id, amount_money: {amount, currency: "EUR"}, reference_id: .reference}

actions:
  # Five actions share one operation. A LOAD is none of them, and is answered with the example.
  issueVoucher:
    operation: createActivity
    when: {.body.gift_card_activity.type: ACTIVATE}
    inputs:
      amount: .body.gift_card_activity.activate_activity_details.amount_money.amount
      voucher_code: &gan .body.gift_card_activity.gift_card_gan
    answer: '{gift_card_activity: .voucher | del(.state) + {type: "ACTIVATE"}}'
  redeemVoucher:
    operation: createActivity
    when: {.body.gift_card_activity.type: REDEEM}
    inputs:
      voucher_code: *gan
      amount: .body.gift_card_activity.redeem_activity_details.amount_money.amount
      reference: .body.gift_card_activity.redeem_activity_details.reference_id
    answer: |
      {gift_card_activity: ((.voucher | del(.state)) + {type: "REDEEM", redeem_activity_details: .redemption})}
  suspendVoucher:
    operation: createActivity
    when: {.body.gift_card_activity.type: BLOCK}
    inputs: {voucher_code: *gan}
    answer: '{gift_card_activity: .voucher | del(.state) + {type: "BLOCK"}}'
  reactivateVoucher:
    operation: createActivity
    when: {.body.gift_card_activity.type: UNBLOCK}
    inputs: {voucher_code: *gan}
    answer: '{gift_card_activity: .voucher | del(.state) + {type: "UNBLOCK"}}'
  voidVoucher:
    operation: createActivity
    when: {.body.gift_card_activity.type: DEACTIVATE}
    inputs: {voucher_code: *gan}
    answer: '{gift_card_activity: .voucher | del(.state) + {type: "DEACTIVATE"}}'
  getVoucher:
    operation: retrieveGiftCard
    inputs: {voucher_code: .path.gan}
    answer: &card "{gift_card: .voucher | {gan: .gift_card_gan, state, balance_money: .gift_card_balance_money}}"
  createScan:
    operation: scanGiftCard
    inputs: {voucher_code: .body.gan}
    answer: *card
  redeemSponsor:
    operation: drawOnSponsor
    inputs: {sponsor_id: .path.id, amount: .body.amount_money.amount, reference: .body.reference_id}
    answer: "{draw: .redemption + {sponsor_id: .sponsor.id}}"

events:
  # An activity does not show the card's state. Its type does, and $event gives that.
  envelope: |
    {event_id: .id, type, created_at, data: {object: (.data |
      if .sponsor then {draw: (.redemption + {sponsor_id: .sponsor.id})}
      else {gift_card_activity: (
        (.voucher | del(.state))
        + {type: {
            "voucher.issued": "ACTIVATE", "voucher.redeemed": "REDEEM", "voucher.suspended": "BLOCK",
            "voucher.reactivated": "UNBLOCK", "voucher.voided": "DEACTIVATE"
          }[$event]}
        + if .redemption then {redeem_activity_details: .redemption} else {} end
      )} end
    )}}
  types:
    voucher.issued: &created gift_card.activity.created
    voucher.redeemed: *created
    voucher.suspended: *created
    voucher.reactivated: *created
    voucher.voided: *created
    sponsor.redeemed: sponsor.draw.created

errors:
  body: "{errors: [{code: .code | ascii_upcase, detail: .message}]}"
  refusals:
    idempotency_request_in_progress: {code: key_busy}
    insufficient_balance: {status: 400, code: insufficient_funds}
    credits_exhausted: {status: 403}

signature:
  scheme: hmac
  header: X-HmacSha256-Signature
  signs: .url + .body
  encoding: base64
