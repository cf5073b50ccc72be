# ./with-servers.sh xqconform run --require exhaustive
vendor: {name: Example shop (Node), version: 1.0.0}

stores:
  DATABASE_URL: ${DATABASE_URL}
  REDIS_URL: ${REDIS_URL}

endpoint:
  url: http://127.0.0.1:${XQ_PORT}/webhooks
  start: node src/main.js
  keeps: [redeemed, status, effects]
  sponsors: true
  settle: 2s      # an idle worker takes milliseconds
  recovery: 3s    # a killed worker's lock, then the next look for stalled jobs
  filler_events: 500
  hooks:
    observe:
      store: DATABASE_URL
      sql: |
        SELECT (SELECT sum(amount) FROM redemptions WHERE subject = asked) AS redeemed,
               (SELECT status FROM vouchers WHERE code = asked) AS status,
               (SELECT count(*) FROM notices WHERE subject = asked) AS effects
        FROM coalesce(:voucher_code, :sponsor_id) AS asked
    retention:
      store: DATABASE_URL
      sql: SELECT expires_at FROM inbox WHERE event_id = :event_id

client:
  sponsors: true
  timeout: 2s
  hooks:
    redeem:     {serve: node xqconform-hooks.js}
    issue:      {serve: node xqconform-hooks.js}
    void:       {serve: node xqconform-hooks.js}
    suspend:    {serve: node xqconform-hooks.js}
    reactivate: {serve: node xqconform-hooks.js}
    scan:       {serve: node xqconform-hooks.js}
    clock:      {serve: node xqconform-hooks.js}
