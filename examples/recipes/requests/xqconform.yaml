vendor: {name: Recipe for requests}

client:
  start: /usr/bin/python3 hook.py
  timeout: 2s
  hooks:
    redeem: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/redeem"}
