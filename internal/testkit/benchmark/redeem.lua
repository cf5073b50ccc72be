-- A script for wrk: one redemption after another, each under a fresh key as long as a UUID.
local before, after
local sent = 0

function init(args)
  local headers = {["Authorization"] = "Bearer " .. args[1], ["Content-Type"] = "application/json", ["Idempotency-Key"] = "@"}
  before, after = wrk.format("POST", nil, headers, args[2]):match("(.*)@(.*)")
end

function request()
  sent = sent + 1
  return before .. string.format("wrk-%032d", sent) .. after
end

function done(summary)
  local e = summary.errors
  print("RESULT", summary.requests, summary.duration, e.connect + e.read + e.write + e.status + e.timeout)
end
