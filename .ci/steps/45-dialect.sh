#!/usr/bin/env bash
# The second dialect: its profile agrees with its spec, its vendor earns full, and faulty ones fail.
set -euo pipefail

bin/xqmock profile check --spec examples/dialect/openapi.yaml --profile examples/dialect/profile.yaml
flake8 --max-line-length 120 examples/dialect
mypy --strict --cache-dir /dev/null examples/dialect
XQCONFORM="$PWD/bin/xqconform" go test -count 1 -tags slow ./examples/dialect
