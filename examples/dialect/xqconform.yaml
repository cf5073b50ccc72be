vendor: {name: Gift card shop, version: 1.0.0}
spec: openapi.yaml
profile: profile.yaml

endpoint:
  url: http://127.0.0.1:${XQ_PORT}/news
  start: python3 endpoint.py
  keeps: [redeemed, status, effects]
  sponsors: true
  settle: 500ms # it books an event before it answers
  recovery: 2s
  hooks:
    observe: {url: "http://127.0.0.1:${XQ_PORT}/test/observe"}
    outage: {url: "http://127.0.0.1:${XQ_PORT}/test/outage"}
    clock: {url: "http://127.0.0.1:${XQ_PORT}/test/clock"}

client:
  start: python3 client.py
  sponsors: true
  timeout: 2s
  hooks:
    redeem: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/redeem"}
    issue: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/issue"}
    void: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/void"}
    suspend: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/suspend"}
    reactivate: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/reactivate"}
    scan: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/scan"}
