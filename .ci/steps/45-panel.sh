#!/usr/bin/env bash
# Checks the panel's types and style, and then uses it in Chromium and Firefox.
set -euo pipefail

npm ci --prefix .ci/panel --no-audit --no-fund --loglevel error
.ci/panel/node_modules/.bin/tsc --project .ci/panel
.ci/panel/node_modules/.bin/eslint --config .ci/panel/eslint.config.js --max-warnings 0 internal/xquare/server/panel/web
go test -tags browser -count=1 ./internal/xquare/server/panel
