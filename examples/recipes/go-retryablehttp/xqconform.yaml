# Build first: go build -o bin/hook .
vendor: {name: Recipe for go-retryablehttp}

client:
  start: bin/hook
  timeout: 2s
  hooks:
    redeem: {url: "http://127.0.0.1:${XQ_CLIENT_PORT}/redeem"}
