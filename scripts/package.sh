#!/usr/bin/env bash
# Builds release archives and their checksums.
#
#   scripts/package.sh VERSION [OS/ARCH...]
#
# With no platform it builds all six. They go to dist/, or to the folder that DIST names.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-}
if [[ ! $version =~ ^[0-9]+\.[0-9]+\.[0-9]+[-+.0-9A-Za-z]*$ ]]; then
  echo "usage: scripts/package.sh VERSION [OS/ARCH...], with a version such as 1.2.0" >&2
  exit 2
fi
shift
platforms=("$@")
[ $# -gt 0 ] || platforms=({linux,darwin,windows}/{amd64,arm64})

mkdir -p "${DIST:-dist}"
dist=$(cd "${DIST:-dist}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

archives=()
for platform in "${platforms[@]}"; do
  os=${platform%/*} arch=${platform#*/}
  name=xquare-conformance_${version}_${os}_$arch
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -o "$work/$name/" \
    -ldflags "-s -w -X github.com/xquare/conformance/internal/version.Number=$version" ./cmd/...
  git ls-files README.md docs reports 'spec/*.yaml' 'spec/*.json' ':!*.go' | tar -cf - -T - | tar -xf - -C "$work/$name"
  if [ "$os" = windows ]; then
    archives+=("$name.zip")
    rm -f "$dist/$name.zip"
    (cd "$work" && zip -qr "$dist/$name.zip" "$name")
  else
    archives+=("$name.tar.gz")
    tar -czf "$dist/$name.tar.gz" -C "$work" "$name"
  fi
done

cd "$dist"
shasum -a 256 "${archives[@]}" | tee SHA256SUMS
