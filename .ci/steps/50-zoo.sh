#!/usr/bin/env bash
# Holds every member of the zoo to its verdict.
set -euo pipefail

XQCONFORM="$PWD/bin/xqconform" go test -tags zoo -count=1 -run TestZoo ./internal/zoo
