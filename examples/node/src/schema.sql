-- The body is text, because jsonb refuses a valid event that has \u0000 in a label.
CREATE TABLE IF NOT EXISTS inbox (
  event_id   text PRIMARY KEY,
  body       text NOT NULL,
  done       boolean NOT NULL DEFAULT false,
  queued_at  timestamptz NOT NULL DEFAULT now(),
  -- The contract asks for 3 days; the rest is for a delivery that somebody resends by hand.
  expires_at timestamptz NOT NULL DEFAULT now() + interval '30 days'
);
CREATE INDEX IF NOT EXISTS inbox_waiting ON inbox (queued_at) WHERE NOT done;

CREATE TABLE IF NOT EXISTS vouchers (
  code   text PRIMARY KEY,
  status text NOT NULL,
  as_of  timestamptz NOT NULL
);

-- A subject is a voucher's code or a sponsor's id.
CREATE TABLE IF NOT EXISTS redemptions (
  subject text,
  id      text,
  amount  bigint NOT NULL,
  PRIMARY KEY (subject, id)
);

CREATE TABLE IF NOT EXISTS notices (
  subject    text NOT NULL,
  event_type text NOT NULL
);
CREATE INDEX IF NOT EXISTS notices_by_subject ON notices (subject);
