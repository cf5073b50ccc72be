#!/bin/sh
# Runs a command, and runs it again whenever kill -9 ends it.
while :; do
  "$@"
  status=$?
  [ "$status" -eq 137 ] || exit "$status"
done
