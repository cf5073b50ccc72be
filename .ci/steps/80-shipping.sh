#!/usr/bin/env bash
# The three ways in which the kit reaches a user: an archive, go install from a clone, and an import.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

version=0.0.0-ci
platform=$(go env GOOS)/$(go env GOARCH)
DIST=$work/dist scripts/package.sh "$version" "$platform"
(cd "$work/dist" && shasum -a 256 -c SHA256SUMS && tar -xzf ./*.tar.gz)
unpacked=$work/dist/xquare-conformance_${version}_${platform/\//_}

git clone -q "file://$root" "$work/clone"
(cd "$work/clone" && GOBIN=$work/installed go install ./cmd/...)

for program in xqmock xqconform; do
  "$unpacked/$program" --version | grep -F "$version"
  "$unpacked/$program" --help | grep -q '^Examples:'
  "$unpacked/$program" completion bash | bash -n
done

# demo BIN runs with no toolchain on its PATH, from an empty folder.
demo() {
  cd "$(mktemp -d "$work/demo.XXXXXX")"
  PATH=/usr/bin:/bin "$1/xqconform" demo --require full >console.txt 2>&1 || { cat console.txt; return 1; }
  grep PASSED console.txt
}
demo "$unpacked" &
archive=$!
demo "$work/installed" &
installed=$!
wait "$archive"
wait "$installed"

mkdir "$work/vendor"
cp examples/ginkgo/*.go mock/example_test.go "$work/vendor"
(
  cd "$work/vendor"
  mkdir mocked && mv example_test.go mocked
  sed -i 's|github.com/xquare/conformance/examples/ginkgo|vendor.example/shop|' ./*.go
  go mod init vendor.example/shop
  go work init . "$work/clone"
  go test ./...
)
