#!/usr/bin/env bash
# Holds the samples to the current suite, and tries the pages in Chromium and Firefox.
set -euo pipefail

for sample in passing failing; do
  bin/xqconform verify "reports/samples/$sample" || {
    echo "Run reports/samples/regenerate.sh." >&2
    exit 1
  }
done

# Without its age limit, or the sample would one day grow too old.
bin/xqconform verify reports/samples/passing --policy <(grep -v '^max_age:' reports/policy.yaml)

go test -tags browser -count=1 -run Browser ./internal/harness/report/render
