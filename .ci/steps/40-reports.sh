#!/usr/bin/env bash
# Tries report.html in Chromium.
set -euo pipefail

go test -tags browser -count=1 -run Browser ./internal/report/render
