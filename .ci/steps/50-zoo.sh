#!/usr/bin/env bash
# Holds every faulty member of the zoo to its verdict, and every fourth correct one.
set -euo pipefail

# Dozens of short processes share the cores, so each gets one thread and collects garbage rarely.
go test -tags zoo -c -o bin/zoo.test ./internal/testkit/zoo
GOMAXPROCS=1 GOGC=400 XQCONFORM="$PWD/bin/xqconform" bin/zoo.test -test.run TestZoo -test.short -test.timeout 10m
