# The config for compose.yaml. The service is another container, so it has no start and its hooks are URLs.
vendor: {name: My service, version: 1.0.0}

mock:
  listen: 0.0.0.0:4680
  public_url: http://xqconform:4680
  api_key: ${XQ_API_KEY}
  webhook_secret: ${XQ_WEBHOOK_SECRET}

endpoint:
  url: http://app:3000/webhooks
  hooks:
    observe: {url: "http://app:3000/test/observe"}
