# ./with-servers.sh xqconform run --require full
vendor: {name: Example shop (Node), version: 1.0.0}

endpoint:
  url: http://127.0.0.1:${XQ_PORT}/webhooks
  start: ./supervise.sh node src/main.js --test-hooks
  keeps: [redeemed, status, effects]
  sponsors: true
  settle: 2s      # an idle worker takes milliseconds
  recovery: 10s   # a killed worker's lock, then the next look for stalled jobs, with room to spare
  hooks:
    observe:   {url: "http://127.0.0.1:${XQ_PORT}/test/observe"}
    prepare:   {url: "http://127.0.0.1:${XQ_PORT}/test/prepare"}
    outage:    {url: "http://127.0.0.1:${XQ_PORT}/test/outage"}
    clock:     {url: "http://127.0.0.1:${XQ_PORT}/test/clock"}
    retention: {url: "http://127.0.0.1:${XQ_PORT}/test/retention"}
    restart:   {url: "http://127.0.0.1:${XQ_PORT}/test/restart"}

client:
  sponsors: true
  timeout: 2s
  hooks:
    redeem:  {url: "http://127.0.0.1:${XQ_PORT}/test/redeem"}
    restart: {url: "http://127.0.0.1:${XQ_PORT}/test/restart"}
