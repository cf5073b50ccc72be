openapi: 3.1.0
info:
  title: xqmock control API
  version: "1"
  description: |
    Steers the mock. XQUARE itself has no such API, and it is the same under every profile.

    A request body is a JSON object, and may be left out if no field is required. An unknown field
    is refused. Lists take `limit`, `cursor` and `order`. Times are RFC 3339, in UTC, with milliseconds.

    A request from another site's page gets 403. So does an unknown `Host`, unless the mock has a
    token. Then every route but `/health` needs `Authorization: Bearer TOKEN`, or answers 401.
servers:
  - url: /_mock
paths:
  /health:
    get:
      operationId: health
      summary: Answers once the mock is ready.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /info:
    get:
      operationId: getInfo
      summary: Names the version, the profile, its operations and its assumptions.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Info"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /openapi.yaml:
    get:
      operationId: getDescription
      summary: This document.
      responses:
        "200": {description: The document., content: {application/yaml: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces:
    get:
      operationId: listSpaces
      summary: Lists the Spaces.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/SpaceList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: createSpace
      summary: Makes a Space.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewSpace"}}}}
      responses:
        "201": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Space"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: getSpace
      summary: Reads a Space.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Space"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: deleteSpace
      summary: Removes a Space other than `default`, with all that it holds.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/reset:
    parameters: [{$ref: "#/components/parameters/space"}]
    post:
      operationId: resetSpace
      summary: Makes a Space as new, keeping its id, API keys, speed and seed.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Space"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/clock:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: getClock
      summary: Reads the clock.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Clock"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    patch:
      operationId: setSpeed
      summary: Sets the speed of the clock.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewSpeed"}}}}
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Clock"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/clock/advance:
    parameters: [{$ref: "#/components/parameters/space"}]
    post:
      operationId: advance
      summary: Moves the clock, and answers when every attempt that fell due has settled.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Advance"}}}}
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Clock"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/clock/next:
    parameters: [{$ref: "#/components/parameters/space"}]
    post:
      operationId: advanceToNextAttempt
      summary: Advances as far as the next delivery attempt, if one waits.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Clock"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/api-keys:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listAPIKeys
      summary: Lists the API keys.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/APIKeyList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: createAPIKey
      summary: Adds an API key, which has idempotency keys of its own.
      responses:
        "201": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/APIKey"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/api-keys/{key}/revoke:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/key"}]
    post:
      operationId: revokeAPIKey
      summary: Makes calls with the key get 401.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/APIKey"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/api-keys/{key}/bar:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/key"}]
    post:
      operationId: barAPIKey
      summary: Makes calls with the key get 403.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/APIKey"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/api-keys/{key}/restore:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/key"}]
    post:
      operationId: restoreAPIKey
      summary: Lets the key in again.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/APIKey"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/billing:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: getBilling
      summary: Reads the billing.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Billing"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    patch:
      operationId: patchBilling
      summary: Changes the fields that are given.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/BillingPatch"}}}}
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Billing"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/actions:
    parameters: [{$ref: "#/components/parameters/space"}]
    post:
      operationId: perform
      summary: Changes the ledger as XQUARE itself, with no key and no billing, and raises the event.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}}
      responses:
        "201": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/triggers:
    parameters: [{$ref: "#/components/parameters/space"}]
    post:
      operationId: trigger
      summary: Makes an event of some type true, and answers after its first attempts.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Trigger"}}}}
      responses:
        "201": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Triggered"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/vouchers:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listVouchers
      summary: Lists the vouchers.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/VoucherList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/vouchers/{code}:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/code"}]
    get:
      operationId: getVoucher
      summary: Reads a voucher.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Voucher"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/sponsors:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listSponsors
      summary: Lists the sponsors.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/SponsorList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: createSponsor
      summary: Adds a sponsor.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewSponsor"}}}}
      responses:
        "201": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Sponsor"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/sponsors/{id}:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    get:
      operationId: getSponsor
      summary: Reads a sponsor.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Sponsor"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    patch:
      operationId: patchSponsor
      summary: Sets the allowance that remains.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/SponsorPatch"}}}}
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Sponsor"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/scans:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listScans
      summary: Lists the scans.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/ScanList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/events:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listEvents
      summary: Lists the events, in the built-in format.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/endpoints:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listEndpoints
      summary: Lists the endpoints.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/EndpointList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: createEndpoint
      summary: Registers an endpoint for the events raised from now on.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewEndpoint"}}}}
      responses:
        "201": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Endpoint"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/endpoints/{id}:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    get:
      operationId: getEndpoint
      summary: Reads an endpoint.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Endpoint"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: removeEndpoint
      summary: Removes an endpoint. Its pending deliveries fail.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/endpoints/{id}/resume:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    post:
      operationId: resumeEndpoint
      summary: Puts an endpoint back in service, and clears its count of failures.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Endpoint"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/notices:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listNotices
      summary: Lists what the owner of the Space was told.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/NoticeList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/deliveries:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listDeliveries
      summary: Lists the deliveries.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
        - {name: endpoint_id, in: query, schema: {type: string}}
        - {name: search, in: query, schema: {type: string}, description: "A delivery's or event's id, or part of an event's type or subject."}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/DeliveryStatus"}}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/DeliveryList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/deliveries/{id}:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    get:
      operationId: getDelivery
      summary: Reads a delivery.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/deliveries/{id}/resend:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    post:
      operationId: resend
      summary: Makes one more attempt at a failed delivery, and answers after it.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/deliveries/{id}/duplicate:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    post:
      operationId: duplicate
      summary: Resends a delivery even if it was delivered, as when a 2xx gets lost.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/faults:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listFaults
      summary: Lists the armed and the lately spent faults.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/FaultList"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: armFault
      summary: Arms a fault behind those already armed.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewFault"}}}}
      responses:
        "201": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Fault"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/faults/{id}:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    get:
      operationId: getFault
      summary: Reads a fault.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Fault"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/faults/{id}/release:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/id"}]
    post:
      operationId: releaseFault
      summary: Disarms a fault of any kind, and lets the calls that wait in it go on.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Fault"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/chaos:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: getChaos
      summary: Reads the rate of chaos.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Chaos"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    patch:
      operationId: setChaos
      summary: Sets the rate of chaos, until the mock stops.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Chaos"}}}}
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Chaos"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/summary:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: getSummary
      summary: Counts deliveries, hints and armed faults.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/journal:
    parameters: [{$ref: "#/components/parameters/space"}]
    get:
      operationId: listJournal
      summary: Lists what happened, and why. The cursor of an entry is its `seq`.
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/order"}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/EntryKind"}}
        - {name: disposition, in: query, schema: {$ref: "#/components/schemas/Disposition"}}
        - {name: mark, in: query, schema: {type: string, enum: [hint, chaos]}, description: Only the entries that have this field.}
        - {name: search, in: query, schema: {type: string}, description: "Part of a call's path, key or code, of an attempt's ids, or of another entry's message."}
        - {name: wait, in: query, schema: {$ref: "#/components/schemas/Duration"}, description: "With nothing to show, waits this long for an entry; a minute at most."}
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/Journal"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /spaces/{space}/journal/{seq}:
    parameters: [{$ref: "#/components/parameters/space"}, {$ref: "#/components/parameters/seq"}]
    get:
      operationId: getEntry
      summary: Reads a journal entry.
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Entry"}}}}
        default: {$ref: "#/components/responses/Refusal"}

components:
  parameters:
    space: {name: space, in: path, required: true, schema: {type: string}, example: default}
    key: {name: key, in: path, required: true, schema: {type: string}}
    code: {name: code, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    seq: {name: seq, in: path, required: true, schema: {type: integer}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, default: 100}, description: A page has at most 1000 items.}
    cursor: {name: cursor, in: query, schema: {type: string}, description: The `next` of the page before.}
    order: {name: order, in: query, schema: {type: string, enum: [oldest, newest], default: oldest}}

  responses:
    Refusal:
      description: 400 for bad input, 404 for an unknown id, 422 for a wrong state or a limit, 503 or 507 when nothing can be stored.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Time: {type: string, format: date-time, pattern: '\.\d{3}Z$'}
    TimeOrNull: {type: [string, "null"], format: date-time, pattern: '\.\d{3}Z$'}
    Duration: {type: string, description: "Such as 500ms, 90s, 25h or 1d12h."}
    Speed: {type: number, minimum: 0, maximum: 1000000, description: Virtual seconds in a real one. 0 is frozen.}
    Next: {type: [string, "null"], description: "The cursor of the next page, or null on the last."}
    DeliveryStatus: {type: string, enum: [pending, delivered, failed]}
    Verdict: {type: string, enum: [accepted, retryable, gone, final]}
    FaultAction: {type: string, enum: [respond, delay, hold, drop, reset, truncate]}
    Moment: {type: string, enum: [before, after], description: On which side of the commit a fault strikes.}
    EntryKind: {type: string, enum: [call, attempt, event, delivery, endpoint, control]}
    Mishap: {type: string, enum: [lost_answer, server_error, rate_limit, slow, duplicate, reorder], description: What chaos did.}
    Disposition: {type: string, enum: [first, replayed, guarded, reused, in_progress, not_stored, unkeyed, rejected]}

    Error:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Cause"}

    Cause:
      type: object
      additionalProperties: false
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}

    Health:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: {type: string, enum: [ok]}

    Info:
      type: object
      additionalProperties: false
      required: [version, profile, provisional, operations, event_types, assumptions]
      properties:
        version: {type: string}
        profile: {type: string}
        provisional: {type: boolean}
        operations: {type: array, items: {$ref: "#/components/schemas/Operation"}}
        event_types: {type: array, items: {type: string}}
        assumptions: {type: array, items: {$ref: "#/components/schemas/Assumption"}}

    Operation:
      type: object
      additionalProperties: false
      required: [id, method, path]
      properties:
        id: {type: string}
        method: {type: string}
        path: {type: string}

    Assumption:
      type: object
      additionalProperties: false
      required: [topic, value]
      properties:
        topic: {type: string}
        value: {type: string}

    NewSpace:
      type: object
      additionalProperties: false
      properties:
        speed: {$ref: "#/components/schemas/Speed", description: By default that of --speed.}
        seed: {type: integer, description: Of the jitter. By default that of --seed.}

    Space:
      type: object
      additionalProperties: false
      required: [id, api_key, speed, seed]
      properties:
        id: {type: string}
        api_key: {type: string, description: The first of its keys.}
        speed: {$ref: "#/components/schemas/Speed"}
        seed: {type: integer}

    NewSpeed:
      type: object
      additionalProperties: false
      required: [speed]
      properties:
        speed: {$ref: "#/components/schemas/Speed"}

    Advance:
      type: object
      additionalProperties: false
      required: [by]
      properties:
        by: {$ref: "#/components/schemas/Duration", description: 0s only waits for the attempts that are due.}

    Clock:
      type: object
      additionalProperties: false
      required: [now, speed, next_attempt_at]
      properties:
        now: {$ref: "#/components/schemas/Time"}
        speed: {$ref: "#/components/schemas/Speed"}
        next_attempt_at: {$ref: "#/components/schemas/TimeOrNull"}

    APIKey:
      type: object
      additionalProperties: false
      required: [api_key, status]
      properties:
        api_key: {type: string}
        status: {type: string, enum: [active, revoked, barred]}

    BillingPatch:
      type: object
      additionalProperties: false
      properties:
        credits: {type: [integer, "null"], minimum: 0, description: Null is unlimited.}
        suspended: {type: boolean}
        payer: {type: boolean}

    Billing:
      type: object
      additionalProperties: false
      required: [credits, suspended, payer, charged]
      properties:
        credits: {type: [integer, "null"], minimum: 0, description: What remains. Null is unlimited.}
        suspended: {type: boolean}
        payer: {type: boolean}
        charged: {type: integer, minimum: 0, description: The credits used so far.}

    Action:
      type: object
      additionalProperties: false
      required: [action]
      properties:
        action: {type: string, enum: [issueVoucher, redeemVoucher, suspendVoucher, reactivateVoucher, voidVoucher, redeemSponsor]}
        voucher_code: {type: string}
        sponsor_id: {type: string}
        amount: {type: integer, minimum: 1}
        label: {type: string}
        reference: {type: string}
        metadata: {description: Any JSON value.}

    Voucher:
      type: object
      additionalProperties: false
      required: [code, label, amount, balance, status, updated_at]
      properties:
        code: {type: string}
        label: {type: string}
        amount: {type: integer, minimum: 0}
        balance: {type: integer, minimum: 0}
        status: {type: string, enum: [active, suspended, voided]}
        updated_at: {$ref: "#/components/schemas/Time"}

    NewSponsor:
      type: object
      additionalProperties: false
      required: [allowance]
      properties:
        id: {type: string, description: By default a random one.}
        allowance: {type: integer, minimum: 0}

    SponsorPatch:
      type: object
      additionalProperties: false
      required: [allowance]
      properties:
        allowance: {type: integer, minimum: 0}

    Sponsor:
      type: object
      additionalProperties: false
      required: [id, allowance]
      properties:
        id: {type: string}
        allowance: {type: integer, minimum: 0, description: What remains.}

    Redemption:
      type: object
      additionalProperties: false
      required: [id, amount, reference, metadata, created_at]
      properties:
        id: {type: string}
        voucher_code: {type: string}
        sponsor_id: {type: string}
        amount: {type: integer, minimum: 0}
        reference: {type: string}
        metadata: {description: Any JSON value.}
        created_at: {$ref: "#/components/schemas/Time"}

    Scan:
      type: object
      additionalProperties: false
      required: [id, voucher_code, created_at]
      properties:
        id: {type: string}
        voucher_code: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}

    Event:
      type: object
      additionalProperties: false
      required: [id, type, created_at, data]
      properties:
        id: {type: string}
        type: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        data: {$ref: "#/components/schemas/EventData"}

    EventData:
      type: object
      additionalProperties: false
      properties:
        voucher: {$ref: "#/components/schemas/Voucher"}
        sponsor: {$ref: "#/components/schemas/Sponsor"}
        redemption: {$ref: "#/components/schemas/Redemption"}

    NewEndpoint:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, maxLength: 2048, description: An http or https URL.}
        secret: {type: string, description: By default a random one.}
        events: {type: array, items: {type: string}, description: The event types that it gets. By default all.}

    Endpoint:
      type: object
      additionalProperties: false
      required: [id, url, secret, events, status, failures]
      properties:
        id: {type: string}
        url: {type: string}
        secret: {type: string}
        events: {type: array, items: {type: string}, description: Empty is all.}
        status: {type: string, enum: [active, failing, paused, disabled]}
        failures: {type: integer, minimum: 0, description: Deliveries that failed for good in a row.}

    Notice:
      type: object
      additionalProperties: false
      required: [id, at, endpoint_id, status, message]
      properties:
        id: {type: string}
        at: {$ref: "#/components/schemas/Time"}
        endpoint_id: {type: string}
        status: {type: string, enum: [failing, disabled]}
        message: {type: string}

    Delivery:
      type: object
      additionalProperties: false
      required: [id, event_id, event_type, subject, endpoint_id, status, created_at, next_attempt_at, attempts]
      properties:
        id: {type: string}
        event_id: {type: string}
        event_type: {type: string}
        subject: {type: string, description: The voucher code or sponsor id.}
        endpoint_id: {type: string}
        status: {$ref: "#/components/schemas/DeliveryStatus"}
        reason: {type: string, enum: [attempts_exhausted, gone, final_status, endpoint_paused, endpoint_disabled, endpoint_removed]}
        created_at: {$ref: "#/components/schemas/Time"}
        next_attempt_at: {$ref: "#/components/schemas/TimeOrNull"}
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}

    Attempt:
      type: object
      additionalProperties: false
      required: [at, verdict, resend, took_ms]
      properties:
        at: {$ref: "#/components/schemas/Time", description: When it was due.}
        http_status: {type: integer, description: Absent if no answer came.}
        error: {type: string, description: Why no answer came.}
        retry_after: {type: string}
        verdict: {$ref: "#/components/schemas/Verdict"}
        resend: {type: boolean}
        took_ms: {type: number}
        chaos: {$ref: "#/components/schemas/Mishap"}
        entry: {type: integer, description: The journal entry with its request and answer.}

    NewFault:
      type: object
      additionalProperties: false
      required: [action]
      properties:
        operation: {type: string, description: An operation id. By default any.}
        times: {type: integer, minimum: 1, default: 1}
        when: {$ref: "#/components/schemas/Moment", description: By default before.}
        action: {$ref: "#/components/schemas/FaultAction"}
        status: {type: integer, minimum: 200, maximum: 599, description: For respond.}
        code: {type: string, description: For respond. By default the usual one for the status.}
        retry_after: {type: [integer, string], description: For respond.}
        body: {description: For respond. A string is sent as the text that it holds.}
        duration: {$ref: "#/components/schemas/Duration", description: "For delay. Real time, an hour at most."}

    Fault:
      type: object
      additionalProperties: false
      required: [id, times, when, action, remaining, holding]
      properties:
        id: {type: string}
        operation: {type: string}
        times: {type: integer}
        when: {$ref: "#/components/schemas/Moment"}
        action: {$ref: "#/components/schemas/FaultAction"}
        status: {type: integer}
        code: {type: string}
        retry_after: {type: string}
        body: {description: Any JSON value.}
        duration: {$ref: "#/components/schemas/Duration"}
        remaining: {type: integer, minimum: 0, description: Calls that it has yet to strike.}
        holding: {type: integer, minimum: 0, description: Calls that wait in it now.}

    Chaos:
      type: object
      additionalProperties: false
      required: [rate]
      properties:
        rate: {type: number, minimum: 0, maximum: 1, description: The share of calls and deliveries that meet trouble.}

    Trigger:
      type: object
      additionalProperties: false
      required: [event]
      properties:
        event: {type: string, description: An event type.}
        voucher_code: {type: string, description: A voucher is issued if this is absent or not in use.}
        sponsor_id: {type: string, description: A sponsor is made if this is absent or not in use.}
        amount: {type: integer, minimum: 1, description: To issue or redeem.}
        duplicate: {type: boolean, description: Delivers the event twice.}
        out_of_order: {type: boolean, description: "Raises a neighbouring event too, and delivers the newer first."}

    Triggered:
      type: object
      additionalProperties: false
      required: [events, deliveries]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}, description: As they happened.}
        deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}, description: As they were sent.}

    Summary:
      type: object
      additionalProperties: false
      required: [pending, delivered, failed, hints, armed_faults]
      properties:
        pending: {type: integer, minimum: 0}
        delivered: {type: integer, minimum: 0}
        failed: {type: integer, minimum: 0}
        hints: {type: integer, minimum: 0}
        armed_faults: {type: integer, minimum: 0, description: "With strikes left, or calls waiting in them."}

    Journal:
      type: object
      additionalProperties: false
      required: [data, next, newest, forgotten]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        next: {$ref: "#/components/schemas/Next"}
        newest: {type: integer, minimum: 0, description: The seq of the last entry.}
        forgotten: {type: integer, minimum: 0, description: How many older entries had to make room.}

    Entry:
      type: object
      additionalProperties: false
      required: [seq, kind, at, real_at, message]
      properties:
        seq: {type: integer}
        kind: {$ref: "#/components/schemas/EntryKind"}
        at: {$ref: "#/components/schemas/Time", description: By the clock of the Space.}
        real_at: {$ref: "#/components/schemas/Time"}
        message: {type: string}
        call: {$ref: "#/components/schemas/Call"}
        attempt: {$ref: "#/components/schemas/AttemptTrace"}
        chaos: {$ref: "#/components/schemas/Mishap"}
        hint: {$ref: "#/components/schemas/Hint"}

    Hint:
      type: object
      additionalProperties: false
      required: [rule, message]
      properties:
        rule: {type: string, description: The rule of the contract that is probably broken.}
        message: {type: string}
        earlier: {type: integer, description: The seq of the entry that makes it a mistake.}

    Call:
      type: object
      additionalProperties: false
      required: [method, path, operation, api_key, idempotency_key, disposition, committed, status, body, answer, clipped, took_ms]
      properties:
        method: {type: string}
        path: {type: string}
        operation: {type: string}
        api_key: {type: string, description: Empty if the Space does not know it.}
        idempotency_key: {type: string}
        disposition: {$ref: "#/components/schemas/Disposition"}
        committed: {type: boolean, description: Whether this call changed the ledger.}
        status: {type: integer}
        code: {type: string}
        retry_after: {type: string}
        body: {type: string}
        answer: {type: string}
        clipped: {type: boolean, description: Whether the body or the answer is only the first 8 KiB.}
        took_ms: {type: number}
        fault: {$ref: "#/components/schemas/Strike"}
        earlier: {$ref: "#/components/schemas/EarlierCall", description: The request that a reused key belongs to.}

    Strike:
      type: object
      additionalProperties: false
      required: [id, action, when]
      properties:
        id: {type: string}
        action: {$ref: "#/components/schemas/FaultAction"}
        when: {$ref: "#/components/schemas/Moment"}

    EarlierCall:
      type: object
      additionalProperties: false
      required: [path, body, only_formatting]
      properties:
        path: {type: string}
        body: {type: string}
        only_formatting: {type: boolean, description: Whether both bodies are the same JSON.}

    AttemptTrace:
      type: object
      additionalProperties: false
      required: [at, verdict, resend, took_ms, number, delivery_id, delivery_status, next_attempt_at, endpoint_id, url, event_id, event_type, request_headers, request_body, answer_headers, answer_body]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        http_status: {type: integer}
        error: {type: string}
        retry_after: {type: string}
        verdict: {$ref: "#/components/schemas/Verdict"}
        resend: {type: boolean}
        took_ms: {type: number}
        chaos: {$ref: "#/components/schemas/Mishap"}
        entry: {type: integer}
        number: {type: integer}
        delivery_id: {type: string}
        delivery_status: {$ref: "#/components/schemas/DeliveryStatus", description: After this attempt.}
        next_attempt_at: {$ref: "#/components/schemas/TimeOrNull"}
        endpoint_id: {type: string}
        url: {type: string}
        event_id: {type: string}
        event_type: {type: string}
        request_headers: {type: string, description: One header a line.}
        request_body: {type: string}
        answer_headers: {type: string}
        answer_body: {type: string}

    SpaceList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Space"}}
        next: {$ref: "#/components/schemas/Next"}

    APIKeyList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/APIKey"}}
        next: {$ref: "#/components/schemas/Next"}

    VoucherList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Voucher"}}
        next: {$ref: "#/components/schemas/Next"}

    SponsorList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Sponsor"}}
        next: {$ref: "#/components/schemas/Next"}

    ScanList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Scan"}}
        next: {$ref: "#/components/schemas/Next"}

    EventList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {$ref: "#/components/schemas/Next"}

    EndpointList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Endpoint"}}
        next: {$ref: "#/components/schemas/Next"}

    NoticeList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Notice"}}
        next: {$ref: "#/components/schemas/Next"}

    DeliveryList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        next: {$ref: "#/components/schemas/Next"}

    FaultList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Fault"}}
        next: {$ref: "#/components/schemas/Next"}
