#!/usr/bin/env bash
# Checks the CI recipes of examples/ci with their usual validators, and the skeletons that init writes with their compilers.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for lang in node python go shell; do
  bin/xqconform init "$work/$lang" --side both --lang "$lang" >/dev/null
done
node --check "$work/node/xqconform-hooks.mjs"
python3 -m py_compile "$work/python/xqconform_hooks.py"
go vet "$work/go/xqhooks/xqhooks.go"
shellcheck "$work/shell/xqconform-hooks.sh"

# Debian has none of the validators in a recent enough release; conda-forge has all three.
validators=(actionlint check-jsonschema docker-compose)
if ! hash "${validators[@]}" 2>/dev/null; then
  if ! hash micromamba 2>/dev/null; then
    echo "SKIPPED the CI recipes: install ${validators[*]}, or micromamba" >&2
    exit 0
  fi
  micromamba create --quiet --yes --prefix "$work/tools" --channel conda-forge "${validators[@]}" >/dev/null
  PATH=$PATH:$work/tools/bin
fi
actionlint examples/ci/github-actions.yml
check-jsonschema --builtin-schema vendor.gitlab-ci examples/ci/gitlab-ci.yml
docker-compose --file examples/ci/compose.yaml config --quiet
check-jsonschema --schemafile "$work/node/xqconform.schema.json" examples/ci/xqconform.yaml "$work"/{node,python,go,shell}/xqconform.yaml
