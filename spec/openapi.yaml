openapi: 3.1.0
info:
  title: XQUARE vendor API (provisional)
  version: provisional-1
  description: |
    Vouchers, sponsors and scans, as `xqmock` serves them.

    The idempotency and delivery rules are XQUARE's. The paths, fields, error body, event envelope
    and signature are this kit's assumptions; a profile replaces them with the real ones.

    Every POST needs an `Idempotency-Key`. Its answer is kept for 24 hours and replayed to a repeat
    of the same request. Not kept are 5xx, 401, 403, 408, 409, 425, 429 and the four billing refusals:
    after those, the same key runs the request anew.

    A body is read as JSON whatever its `Content-Type`. It may have 1 MiB and 64 levels of nesting.
    Unknown fields are ignored.
servers:
  - url: http://127.0.0.1:4680
    description: Where `xqmock serve` listens by default.
security:
  - apiKey: []

paths:
  /v1/vouchers:
    post:
      operationId: issueVoucher
      summary: Issue a voucher
      description: Raises `voucher.issued`.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/NewVoucher"}
      responses:
        "201": {$ref: "#/components/responses/Voucher"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}
  /v1/vouchers/{code}:
    get:
      operationId: getVoucher
      summary: Look a voucher up
      description: The voucher as it stands now, which settles any doubt about the order of its events.
      parameters:
        - $ref: "#/components/parameters/VoucherCode"
      responses:
        "200": {$ref: "#/components/responses/VoucherWithRedemptions"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}
  /v1/vouchers/{code}/redeem:
    post:
      operationId: redeemVoucher
      summary: Take an amount from a voucher
      description: Raises `voucher.redeemed`. It costs the Space one credit. A key that already made a redemption here gets that redemption again, even after its stored answer has gone.
      parameters:
        - $ref: "#/components/parameters/VoucherCode"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/NewRedemption"}
      responses:
        "201": {$ref: "#/components/responses/Redemption"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/PaymentRequired"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}
  /v1/vouchers/{code}/suspend:
    post:
      operationId: suspendVoucher
      summary: Stop an active voucher from being redeemed
      description: Raises `voucher.suspended`.
      parameters:
        - $ref: "#/components/parameters/VoucherCode"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200": {$ref: "#/components/responses/Voucher"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}
  /v1/vouchers/{code}/reactivate:
    post:
      operationId: reactivateVoucher
      summary: Make a suspended voucher active again
      description: Raises `voucher.reactivated`.
      parameters:
        - $ref: "#/components/parameters/VoucherCode"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200": {$ref: "#/components/responses/Voucher"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}
  /v1/vouchers/{code}/void:
    post:
      operationId: voidVoucher
      summary: End a voucher for good
      description: Raises `voucher.voided`.
      parameters:
        - $ref: "#/components/parameters/VoucherCode"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200": {$ref: "#/components/responses/Voucher"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}
  /v1/sponsors/{id}/redeem:
    post:
      operationId: redeemSponsor
      summary: Take an amount from a sponsor's allowance
      description: Raises `sponsor.redeemed`. It costs the Space one credit. A key that already made a redemption here gets that redemption again, even after its stored answer has gone.
      parameters:
        - $ref: "#/components/parameters/SponsorId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/NewRedemption"}
      responses:
        "201": {$ref: "#/components/responses/Redemption"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/PaymentRequired"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}
  /v1/scans:
    post:
      operationId: createScan
      summary: Record that a voucher was presented
      description: Raises no event. Only the stored answer stops a repeat from making a second scan.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/NewScan"}
      responses:
        "201": {$ref: "#/components/responses/Scan"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Trouble"}

webhooks:
  voucher.issued:
    post:
      operationId: voucherIssued
      summary: A voucher was issued
      security: []
      parameters:
        - $ref: "#/components/parameters/Delivery"
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/VoucherEvent"}
            example:
              id: evt_8c3kfw
              type: voucher.issued
              created_at: "2026-03-01T09:30:00.000Z"
              data:
                voucher: {code: GIFT-1, label: Birthday, amount: 5000, balance: 5000, status: active, updated_at: "2026-03-01T09:30:00.000Z"}
      responses:
        2XX: {$ref: "#/components/responses/Delivered"}
        "408": {$ref: "#/components/responses/TryAgain"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
        default: {$ref: "#/components/responses/GiveUp"}
  voucher.redeemed:
    post:
      operationId: voucherRedeemed
      summary: An amount was taken from a voucher
      security: []
      parameters:
        - $ref: "#/components/parameters/Delivery"
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/VoucherRedeemedEvent"}
            example:
              id: evt_8c3kfw
              type: voucher.redeemed
              created_at: "2026-03-01T09:30:00.000Z"
              data:
                voucher: {code: GIFT-1, label: Birthday, amount: 5000, balance: 3800, status: active, updated_at: "2026-03-01T09:30:00.000Z"}
                redemption: {id: red_q7m2x9, voucher_code: GIFT-1, amount: 1200, reference: receipt-1042, metadata: null, created_at: "2026-03-01T09:30:00.000Z"}
      responses:
        2XX: {$ref: "#/components/responses/Delivered"}
        "408": {$ref: "#/components/responses/TryAgain"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
        default: {$ref: "#/components/responses/GiveUp"}
  voucher.suspended:
    post:
      operationId: voucherSuspended
      summary: A voucher was suspended
      security: []
      parameters:
        - $ref: "#/components/parameters/Delivery"
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/VoucherEvent"}
            example:
              id: evt_8c3kfw
              type: voucher.suspended
              created_at: "2026-03-01T09:30:00.000Z"
              data:
                voucher: {code: GIFT-1, label: Birthday, amount: 5000, balance: 3800, status: suspended, updated_at: "2026-03-01T09:30:00.000Z"}
      responses:
        2XX: {$ref: "#/components/responses/Delivered"}
        "408": {$ref: "#/components/responses/TryAgain"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
        default: {$ref: "#/components/responses/GiveUp"}
  voucher.reactivated:
    post:
      operationId: voucherReactivated
      summary: A suspended voucher is active again
      security: []
      parameters:
        - $ref: "#/components/parameters/Delivery"
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/VoucherEvent"}
            example:
              id: evt_8c3kfw
              type: voucher.reactivated
              created_at: "2026-03-01T09:30:00.000Z"
              data:
                voucher: {code: GIFT-1, label: Birthday, amount: 5000, balance: 3800, status: active, updated_at: "2026-03-01T09:30:00.000Z"}
      responses:
        2XX: {$ref: "#/components/responses/Delivered"}
        "408": {$ref: "#/components/responses/TryAgain"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
        default: {$ref: "#/components/responses/GiveUp"}
  voucher.voided:
    post:
      operationId: voucherVoided
      summary: A voucher was voided
      security: []
      parameters:
        - $ref: "#/components/parameters/Delivery"
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/VoucherEvent"}
            example:
              id: evt_8c3kfw
              type: voucher.voided
              created_at: "2026-03-01T09:30:00.000Z"
              data:
                voucher: {code: GIFT-1, label: Birthday, amount: 5000, balance: 3800, status: voided, updated_at: "2026-03-01T09:30:00.000Z"}
      responses:
        2XX: {$ref: "#/components/responses/Delivered"}
        "408": {$ref: "#/components/responses/TryAgain"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
        default: {$ref: "#/components/responses/GiveUp"}
  sponsor.redeemed:
    post:
      operationId: sponsorRedeemed
      summary: An amount was taken from a sponsor's allowance
      security: []
      parameters:
        - $ref: "#/components/parameters/Delivery"
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SponsorRedeemedEvent"}
            example:
              id: evt_8c3kfw
              type: sponsor.redeemed
              created_at: "2026-03-01T09:30:00.000Z"
              data:
                sponsor: {id: spo_4hd81k, allowance: 98800}
                redemption: {id: red_q7m2x9, sponsor_id: spo_4hd81k, amount: 1200, reference: receipt-1042, metadata: null, created_at: "2026-03-01T09:30:00.000Z"}
      responses:
        2XX: {$ref: "#/components/responses/Delivered"}
        "408": {$ref: "#/components/responses/TryAgain"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
        default: {$ref: "#/components/responses/GiveUp"}

components:
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: An API key of a Space. The mock's Space `default` has the key `xq_test_default`.

  parameters:
    VoucherCode:
      name: code
      in: path
      required: true
      schema: {type: string}
      example: GIFT-1
    SponsorId:
      name: id
      in: path
      required: true
      schema: {type: string}
      example: spo_4hd81k
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: Names one action on the vendor's side, and stays the same on every attempt of it. Each API key has its own.
      schema: {type: string, minLength: 1, maxLength: 255}
      example: receipt-1042
    Delivery:
      name: X-XQ-Delivery
      in: header
      required: true
      description: The same on every retry and resend of one delivery.
      schema: {type: string}
      example: dlv_z51nbt
    WebhookId:
      name: webhook-id
      in: header
      required: true
      description: The delivery id again, as Standard Webhooks signs it.
      schema: {type: string}
      example: dlv_z51nbt
    WebhookTimestamp:
      name: webhook-timestamp
      in: header
      required: true
      description: The real time of this attempt, in Unix seconds, whatever the Space's clock says.
      schema: {type: string, pattern: "^[0-9]+$"}
      example: "1772357400"
    WebhookSignature:
      name: webhook-signature
      in: header
      required: true
      description: "`v1,` and the base64 HMAC-SHA256 of `id.timestamp.body`, made afresh for each attempt."
      schema: {type: string, pattern: "^v1,"}

  headers:
    IdempotentReplayed:
      description: Present when this is the stored answer to an earlier request.
      schema: {type: string, enum: ["true"]}
    RetryAfter:
      description: Whole seconds to wait before the next attempt.
      schema: {type: integer, minimum: 0}

  requestBodies:
    NewVoucher:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [amount]
            properties:
              amount: {$ref: "#/components/schemas/Amount"}
              code:
                description: Chosen by XQUARE when left out. It has to fit in a path, so no slash, control character or leading dot.
                type: [string, "null"]
                maxLength: 255
                pattern: '^[^./\x00-\x1f\x7f][^/\x00-\x1f\x7f]*$'
              label: {type: [string, "null"]}
          example: {amount: 5000, code: GIFT-1, label: Birthday}
    NewRedemption:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [amount]
            properties:
              amount: {$ref: "#/components/schemas/Amount"}
              reference: {type: [string, "null"], description: The vendor's own name for the sale.}
              metadata: {$ref: "#/components/schemas/Metadata"}
          example: {amount: 1200, reference: receipt-1042}
    NewScan:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [voucher_code]
            properties:
              voucher_code: {type: string, minLength: 1}
          example: {voucher_code: GIFT-1}
    Nothing:
      description: No body, or an empty object.
      content:
        application/json:
          schema: {type: object}
          example: {}

  responses:
    Voucher:
      description: The voucher after the change.
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Voucher"}
          example: {code: GIFT-1, label: Birthday, amount: 5000, balance: 5000, status: active, updated_at: "2026-03-01T09:30:00.000Z"}
    VoucherWithRedemptions:
      description: The voucher, with its newest 100 redemptions, newest first. Fewer, if their references and metadata pass 4 MiB.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/VoucherWithRedemptions"}
          example:
            code: GIFT-1
            label: Birthday
            amount: 5000
            balance: 3800
            status: active
            updated_at: "2026-03-01T09:30:00.000Z"
            redemptions:
              - {id: red_q7m2x9, voucher_code: GIFT-1, amount: 1200, reference: receipt-1042, metadata: null, created_at: "2026-03-01T09:30:00.000Z"}
    Redemption:
      description: The redemption.
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Redemption"}
          example: {id: red_q7m2x9, voucher_code: GIFT-1, amount: 1200, reference: receipt-1042, metadata: null, created_at: "2026-03-01T09:30:00.000Z"}
    Scan:
      description: The scan.
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Scan"}
          example: {id: scn_u2p6ra, voucher_code: GIFT-1, created_at: "2026-03-01T09:30:00.000Z"}
    BadRequest:
      description: "`invalid_request`, `idempotency_key_required` or `idempotency_key_invalid`. Do not send it again unchanged."
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: idempotency_key_required, message: A POST needs an Idempotency-Key header.}}
    Unauthorized:
      description: "`unauthorized`: the API key is missing, unknown or revoked. Not stored."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: unauthorized, message: The API key is unknown.}}
    PaymentRequired:
      description: "`credits_exhausted`, `credits_suspended`, `no_payer` or `allowance_exhausted`. Not stored: the same key works after a top-up."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: credits_exhausted, message: The Space has no credits left.}}
    Forbidden:
      description: "`forbidden`: the API key is barred. Not stored."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: forbidden, message: The API key is barred.}}
    NotFound:
      description: "`voucher_not_found` or `sponsor_not_found`; `not_found` for an unknown route. Stored."
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: voucher_not_found, message: No voucher has this code.}}
    Conflict:
      description: "`idempotency_request_in_progress`: wait out `Retry-After`, then retry under the same key. `idempotency_key_reused`: the key belongs to another request, so do not retry. Not stored."
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: idempotency_request_in_progress, message: The first request under this key is still running.}}
    TooLarge:
      description: "`body_too_large`: the body has more than 1 MiB."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: body_too_large, message: The body is too large.}}
    Refused:
      description: "`insufficient_balance`, `invalid_status`, `code_in_use` or `limit_exceeded`. Stored, even if the cause goes away."
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: insufficient_balance, message: The balance is too low.}}
    RateLimited:
      description: "`rate_limited`: wait out `Retry-After`, then retry under the same key. Not stored."
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: rate_limited, message: Too many requests.}}
    Trouble:
      description: "`method_not_allowed` (405), `request_timeout` (408), `too_early` (425), `internal_error` (500), `service_unavailable` (503) or `insufficient_storage` (507). Retry a 5xx under the same key."
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {error: {code: service_unavailable, message: Try again shortly.}}
    Delivered:
      description: The delivery is done.
    TryAgain:
      description: |
        Another attempt follows, as after a timeout or a connection error. The waits are 1 min, 5 min,
        30 min, 2 h, 6 h, 12 h and 24 h, each varied by up to 10 %. The 8th attempt is the last.
        A `Retry-After` can shorten a wait and cannot lengthen it.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
    Gone:
      description: The delivery fails, and the endpoint is paused.
    GiveUp:
      description: Any other 4xx, and any 3xx, fails the delivery with no retry.

  schemas:
    Amount:
      description: In minor units, such as cents. It must fit in 63 bits.
      type: integer
      format: int64
      minimum: 1
    Metadata:
      description: Any JSON value of the vendor's. A redemption shows what was sent, or null.
      type: [object, array, string, number, boolean, "null"]
    Time:
      description: RFC 3339 in UTC, with milliseconds, on the Space's clock.
      type: string
      format: date-time
    Voucher:
      type: object
      required: [code, label, amount, balance, status, updated_at]
      properties:
        code: {type: string}
        label: {type: string}
        amount: {$ref: "#/components/schemas/Amount"}
        balance: {type: integer, format: int64, minimum: 0}
        status: {type: string, enum: [active, suspended, voided]}
        updated_at: {$ref: "#/components/schemas/Time"}
    VoucherWithRedemptions:
      allOf:
        - $ref: "#/components/schemas/Voucher"
        - type: object
          required: [redemptions]
          properties:
            redemptions:
              type: array
              maxItems: 100
              items: {$ref: "#/components/schemas/Redemption"}
    Sponsor:
      type: object
      required: [id, allowance]
      properties:
        id: {type: string}
        allowance: {type: integer, format: int64, minimum: 0, description: What remains.}
    Redemption:
      description: It has either a `voucher_code` or a `sponsor_id`.
      type: object
      required: [id, amount, reference, metadata, created_at]
      properties:
        id: {type: string}
        voucher_code: {type: string}
        sponsor_id: {type: string}
        amount: {$ref: "#/components/schemas/Amount"}
        reference: {type: string, description: Empty if none was sent.}
        metadata: {$ref: "#/components/schemas/Metadata"}
        created_at: {$ref: "#/components/schemas/Time"}
    Scan:
      type: object
      required: [id, voucher_code, created_at]
      properties:
        id: {type: string}
        voucher_code: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
    Event:
      description: Events may arrive more than once and in any order. `data` is as it stood just after the event.
      type: object
      required: [id, type, created_at, data]
      properties:
        id: {type: string, description: Never changes for this event. Ids do not sort by time.}
        type: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        data: {type: object}
    VoucherEvent:
      allOf:
        - $ref: "#/components/schemas/Event"
        - type: object
          properties:
            type: {type: string, enum: [voucher.issued, voucher.suspended, voucher.reactivated, voucher.voided]}
            data:
              type: object
              required: [voucher]
              properties:
                voucher: {$ref: "#/components/schemas/Voucher"}
    VoucherRedeemedEvent:
      allOf:
        - $ref: "#/components/schemas/Event"
        - type: object
          properties:
            type: {type: string, enum: [voucher.redeemed]}
            data:
              type: object
              required: [voucher, redemption]
              properties:
                voucher: {$ref: "#/components/schemas/Voucher"}
                redemption: {$ref: "#/components/schemas/Redemption"}
    SponsorRedeemedEvent:
      allOf:
        - $ref: "#/components/schemas/Event"
        - type: object
          properties:
            type: {type: string, enum: [sponsor.redeemed]}
            data:
              type: object
              required: [sponsor, redemption]
              properties:
                sponsor: {$ref: "#/components/schemas/Sponsor"}
                redemption: {$ref: "#/components/schemas/Redemption"}
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            message: {type: string, description: For a person. Its wording may change.}
            code:
              type: string
              description: A fault armed through the control API may name any other.
              examples:
                - invalid_request
                - idempotency_key_required
                - idempotency_key_invalid
                - unauthorized
                - credits_exhausted
                - credits_suspended
                - no_payer
                - allowance_exhausted
                - forbidden
                - not_found
                - voucher_not_found
                - sponsor_not_found
                - method_not_allowed
                - request_timeout
                - idempotency_key_reused
                - idempotency_request_in_progress
                - body_too_large
                - insufficient_balance
                - invalid_status
                - code_in_use
                - limit_exceeded
                - too_early
                - rate_limited
                - internal_error
                - service_unavailable
                - insufficient_storage
