vendor: {name: Recipe for axios-retry}

client:
  start: node hook.js
  timeout: 2s
  hooks:
    redeem: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/redeem"}
