#!/usr/bin/env bash
# Lints the Node and Python examples and the recipes, and holds each of them to its level.
set -euo pipefail

xqconform=$PWD/bin/xqconform
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export TILL_DB=$work/till.db

# side_by_side 'FOLDER COMMAND...'... runs them all, and shows the end of a success and the whole of a failure.
side_by_side() {
  local jobs=("$@") pids=() failed=0 i folder command
  for i in "${!jobs[@]}"; do
    read -r folder command <<<"${jobs[i]}"
    (cd "examples/$folder" && eval "$command") >"$work/$i.log" 2>&1 &
    pids+=($!)
  done
  for i in "${!jobs[@]}"; do
    if wait "${pids[i]}"; then
      echo "ok    examples/${jobs[i]}"
      grep -E '^(endpoint|client) +level|^PASSED|^# [0-9]+ events' "$work/$i.log" | sed 's/^/        /' || true
    else
      echo "FAIL  examples/${jobs[i]}"
      cat "$work/$i.log"
      failed=1
    fi
  done
  return "$failed"
}

certify() { "$xqconform" run --require full --out "$(mktemp -d -p "$work")"; }
lint_python() { flake8 && mypy --strict --python-executable /usr/bin/python3 --cache-dir /dev/null .; }

# The Node example's whole run takes minutes, since each type of event is swept apart. Here its sides
# run side by side, and only voucher.redeemed is swept. The other types meet the scenarios that need them.
node_variant() {
  mkdir "$work/$1"
  ln -s "$PWD"/{src,xqconform-hooks.js} "$work/$1"
  sed "$2" xqconform.yaml >"$work/$1/xqconform.yaml"
}
node_endpoint() {
  node_variant endpoint "/^client:/,\$d; s/sponsors: true/events: [voucher.redeemed]/" &&
    ./with-servers.sh "$xqconform" run --config "$work/endpoint/xqconform.yaml" --require exhaustive --out "$work/endpoint/out"
}
node_rest() {
  node_variant client '/^endpoint:/,/^$/d; /REDIS_URL/d' &&
    xqconform=$xqconform work=$work ./with-servers.sh bash -e <<'END'
"$xqconform" run --scenario=endpoint/{order,sub-second,sponsor-redemptions,own-call} --out "$work/both"
"$xqconform" run --config "$work/client/xqconform.yaml" --require exhaustive --out "$work/client/out"
KILLS=3 npm test
END
}

side_by_side \
  'node npm ci --no-audit --no-fund && npm run check && shellcheck *.sh' \
  'recipes npm ci --no-audit --no-fund && npm run check' \
  'recipes/go-retryablehttp go build -o bin/hook .' \
  'recipes/requests lint_python' \
  'python lint_python'

side_by_side \
  'node node_endpoint' \
  'node node_rest' \
  'python certify' \
  'recipes/got certify' \
  'recipes/axios-retry certify' \
  'recipes/requests certify' \
  'recipes/go-retryablehttp certify'
