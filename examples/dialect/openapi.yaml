openapi: 3.1.0
info:
  title: Gift card API
  version: "2"
  description: >-
    An invented API in the manner of real gift card APIs. It keeps XQUARE's retry and idempotency
    rules, and shares no part of the built-in wire format.
servers:
  - url: https://cards.example.com/v2
security:
  - {appId: [], appToken: []}

x-trouble: &trouble {$ref: "#/components/responses/Errors"}

paths:
  /gift-cards/activities:
    post:
      operationId: createActivity
      description: Every change to a card is an activity. Its type says which, and which details it has.
      requestBody:
        required: true
        content:
          application/json:
            schema: &activity
              type: object
              required: [gift_card_activity]
              properties:
                gift_card_activity: {$ref: "#/components/schemas/Activity"}
      responses:
        "200": {description: The activity., content: {application/json: {schema: *activity}}}
        default: *trouble
  /gift-cards/{gan}:
    get:
      operationId: retrieveGiftCard
      parameters:
        - {name: gan, in: path, required: true, description: The number on the card., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/GiftCard"}
        default: *trouble
  /gift-cards/from-gan:
    post:
      operationId: scanGiftCard
      description: A till presents the number that it has read from a card.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [gan], properties: {gan: {type: string}}}
      responses:
        "200": {$ref: "#/components/responses/GiftCard"}
        default: *trouble
  /sponsors/{id}/draws:
    post:
      operationId: drawOnSponsor
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Payment"}
      responses:
        "200":
          description: The draw.
          content:
            application/json:
              schema: &draw
                type: object
                required: [draw]
                properties:
                  draw:
                    allOf:
                      - $ref: "#/components/schemas/Payment"
                      - {required: [id, sponsor_id], properties: {sponsor_id: {type: string}}}
        default: *trouble
  /customers:
    post:
      operationId: createCustomer
      description: The ledger has nothing like it, so the mock answers with the example.
      responses:
        "200":
          description: The customer.
          content:
            application/json:
              example: {customer: {id: C-7}}

webhooks:
  gift_card.activity.created:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Event", properties: {data: {properties: {object: *activity}}}}
      responses: &received
        2XX: {description: Received.}
  sponsor.draw.created:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Event", properties: {data: {properties: {object: *draw}}}}
      responses: *received

components:
  securitySchemes:
    appId: {type: apiKey, in: header, name: X-App-Id}
    appToken: {type: apiKey, in: header, name: X-App-Token}
  responses:
    GiftCard:
      description: The card.
      content:
        application/json:
          schema:
            type: object
            required: [gift_card]
            properties:
              gift_card:
                type: object
                required: [gan, state, balance_money]
                properties:
                  gan: {type: string}
                  state: {enum: [ACTIVE, BLOCKED, DEACTIVATED]}
                  balance_money: {$ref: "#/components/schemas/Money"}
    Errors:
      description: A refusal.
      content:
        application/json:
          schema:
            type: object
            required: [errors]
            properties:
              errors:
                type: array
                minItems: 1
                items:
                  type: object
                  required: [code, detail]
                  properties:
                    code: {type: string, pattern: "^[A-Z_]+$"}
                    detail: {type: string}
  schemas:
    Money:
      type: object
      required: [amount, currency]
      properties:
        amount: {type: integer, format: int64, description: In cents.}
        currency: {const: EUR}
    Payment:
      type: object
      required: [amount_money]
      properties:
        id: {type: string, readOnly: true}
        amount_money: {$ref: "#/components/schemas/Money"}
        reference_id: {type: string}
    Reason:
      type: object
      properties:
        reason: {type: string}
    Activity:
      type: object
      required: [type]
      additionalProperties: false
      properties:
        type: {enum: [ACTIVATE, LOAD, REDEEM, BLOCK, UNBLOCK, DEACTIVATE]}
        gift_card_gan: {type: string, description: An ACTIVATE without one makes a new number.}
        gift_card_balance_money: {$ref: "#/components/schemas/Money", readOnly: true}
        activate_activity_details: {$ref: "#/components/schemas/Payment"}
        load_activity_details: {$ref: "#/components/schemas/Payment"}
        redeem_activity_details: {$ref: "#/components/schemas/Payment"}
        block_activity_details: {$ref: "#/components/schemas/Reason"}
        unblock_activity_details: {$ref: "#/components/schemas/Reason"}
        deactivate_activity_details: {$ref: "#/components/schemas/Reason"}
    Event:
      type: object
      required: [event_id, type, created_at, data]
      properties:
        event_id: {type: string}
        type: {type: string}
        created_at: {type: string, format: date-time}
        data: {type: object, required: [object]}
