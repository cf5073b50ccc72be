openapi: 3.1.0
info:
  title: Gift card partner API
  version: "2"
  description: An invented API. It keeps XQUARE's retry and idempotency rules, and shares no part of the built-in wire format.
servers:
  - url: https://cards.example.com/partner/v2
security:
  - token: []

x-trouble: &trouble {$ref: "#/components/responses/Problem"}

paths:
  /cards:
    post:
      operationId: sellCard
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [card]
              properties:
                card:
                  type: object
                  required: [load]
                  properties:
                    load: {$ref: "#/components/schemas/Money"}
                    number: {type: string, minLength: 1}
                    title: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Card"}
        default: *trouble
  /card-lookup:
    get:
      operationId: findCard
      parameters:
        - {name: number, in: query, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Card"}
        default: *trouble
  /cards/{number}:freeze:
    parameters: &number
      - {name: number, in: path, required: true, schema: {type: string}}
    post:
      operationId: freezeCard
      responses:
        "200": {$ref: "#/components/responses/Card"}
        default: *trouble
  /cards/{number}:thaw:
    parameters: *number
    post:
      operationId: thawCard
      responses:
        "200": {$ref: "#/components/responses/Card"}
        default: *trouble
  /cards/{number}:
    parameters: *number
    delete:
      operationId: closeCard
      responses:
        "204": {description: The card is closed for good.}
        default: *trouble
  /charges:
    post:
      operationId: chargeCard
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [source, total]
              additionalProperties: false
              properties:
                source:
                  type: object
                  required: [card_number]
                  properties:
                    card_number: {type: string}
                total: {$ref: "#/components/schemas/Money"}
                order: {$ref: "#/components/schemas/Order"}
      responses:
        "200": {$ref: "#/components/responses/Charge"}
        default: *trouble
  /funds/{fund}/drawdowns:
    post:
      operationId: drawFromFund
      parameters:
        - {name: fund, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [total]
              additionalProperties: false
              properties:
                total: {$ref: "#/components/schemas/Money"}
                order: {$ref: "#/components/schemas/Order"}
      responses:
        "200": {$ref: "#/components/responses/Charge"}
        default: *trouble
  /swipes:
    post:
      operationId: swipeCard
      parameters:
        - {name: card, in: query, required: true, schema: {type: string}}
      responses:
        "202":
          description: The swipe.
          content:
            application/json:
              schema:
                type: object
                required: [swipe]
                properties:
                  swipe: {type: string}
        default: *trouble
  /shops:
    post:
      operationId: registerShop
      description: The ledger has nothing like it, so the mock answers with the example.
      responses:
        "201":
          description: The shop.
          content:
            application/json:
              example: {shop: SHOP-7}

webhooks:
  cardNews:
    post:
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [meta, payload]
              properties:
                meta:
                  type: object
                  required: [uid, topic, emitted]
                  properties:
                    uid: {type: string}
                    topic: {enum: [CARD_SOLD, CARD_CHARGED, CARD_FROZEN, CARD_THAWED, CARD_CLOSED, FUND_DRAWN]}
                    emitted: {type: integer, description: Unix milliseconds.}
                payload:
                  type: object
                  additionalProperties: false
                  properties:
                    card: {$ref: "#/components/schemas/Card"}
                    charge: {$ref: "#/components/schemas/Charge"}
                    fund:
                      type: object
                      required: [name, left]
                      properties:
                        name: {type: string}
                        left: {$ref: "#/components/schemas/Money"}
      responses:
        2XX: {description: Received.}

components:
  securitySchemes:
    token: {type: apiKey, in: header, name: X-Partner-Token}
  responses:
    Card:
      description: The card.
      content:
        application/json:
          schema:
            type: object
            required: [result]
            properties:
              result: {$ref: "#/components/schemas/Card"}
    Charge:
      description: The charge.
      content:
        application/json:
          schema:
            type: object
            required: [result]
            properties:
              result: {$ref: "#/components/schemas/Charge"}
    Problem:
      description: A refusal.
      content:
        application/json:
          schema:
            type: object
            required: [problems]
            properties:
              problems:
                type: array
                minItems: 1
                items:
                  type: object
                  required: [reason, detail, http]
                  properties:
                    reason: {type: string, pattern: "^[A-Z_]+$"}
                    detail: {type: string}
                    http: {type: integer}
  schemas:
    Money:
      type: object
      required: [value, currency]
      properties:
        value: {type: string, pattern: '^[0-9]+\.[0-9]{2}$'}
        currency: {const: EUR}
    Order:
      type: object
      properties:
        receipt: {type: string}
        extras: {}
    Card:
      type: object
      required: [number, title, state, funds, changed]
      properties:
        number: {type: string}
        title: {type: string}
        state: {enum: [OPEN, FROZEN, CLOSED]}
        funds:
          type: object
          required: [loaded, left]
          properties:
            loaded: {$ref: "#/components/schemas/Money"}
            left: {$ref: "#/components/schemas/Money"}
        changed: {type: integer, description: Unix milliseconds.}
    Charge:
      type: object
      required: [uid, total, order, booked]
      properties:
        uid: {type: string}
        total: {$ref: "#/components/schemas/Money"}
        order: {$ref: "#/components/schemas/Order"}
        booked: {type: integer, description: Unix milliseconds.}
