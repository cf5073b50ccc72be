#!/usr/bin/env bash
# Holds every member of the zoo to its verdict.
set -euo pipefail

# Dozens of short processes share the cores, so each gets one thread and collects garbage rarely.
go test -tags zoo -c -o bin/zoo.test ./internal/zoo
GOMAXPROCS=1 GOGC=400 XQCONFORM="$PWD/bin/xqconform" bin/zoo.test -test.run TestZoo -test.timeout 10m
