endpoint:
  url: http://127.0.0.1:${XQ_PORT}/webhooks
  start: node endpoint.mjs
  hooks:
    observe: {url: "http://127.0.0.1:${XQ_PORT}/observe"}
