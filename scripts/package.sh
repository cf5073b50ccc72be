#!/usr/bin/env bash
# Builds a release: archives, npm packages, Python wheels, and the checksums of them all. It publishes nothing.
#
#   scripts/package.sh VERSION [OS/ARCH...]
#
# With no platform it builds all six. They go to dist/, or to the folder that DIST names.
# It needs goreleaser, npm, shasum, and python3 with the package wheel.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "$1" >&2
  exit 2
}

# names OS/ARCH prints Node's names for the two, and the tags of the wheel. A static binary suits glibc and musl.
names() {
  case $1 in
    linux/amd64) echo linux x64 manylinux_2_17_x86_64 musllinux_1_1_x86_64 ;;
    linux/arm64) echo linux arm64 manylinux_2_17_aarch64 musllinux_1_1_aarch64 ;;
    darwin/amd64) echo darwin x64 macosx_12_0_x86_64 ;;
    darwin/arm64) echo darwin arm64 macosx_12_0_arm64 ;;
    windows/amd64) echo win32 x64 win_amd64 ;;
    windows/arm64) echo win32 arm64 win_arm64 ;;
    *) fail "$1 is not a platform: use linux, darwin or windows, with /amd64 or /arm64" ;;
  esac
}

version=${1:-}
[[ $version =~ ^([0-9]+\.[0-9]+\.[0-9]+)([-+][-.0-9A-Za-z]+)?$ ]] ||
  fail "usage: scripts/package.sh VERSION [OS/ARCH...], with a version such as 1.2.0"
# Python has its own spelling for a release candidate, and knows any other suffix only as a local label.
python_version=${BASH_REMATCH[1]} suffix=${BASH_REMATCH[2]}
if [[ $suffix =~ ^-rc\.?([0-9]+)$ ]]; then
  python_version+=rc${BASH_REMATCH[1]}
elif [ -n "$suffix" ]; then
  python_version+=.dev0+$(tr -s 'A-Z-' 'a-z.' <<<"${suffix:1}")
fi
shift
platforms=("$@")
[ $# -gt 0 ] || platforms=({linux,darwin,windows}/{amd64,arm64})
for platform in "${platforms[@]}"; do names "$platform" >/dev/null; done
{ hash goreleaser npm shasum && python3 -m wheel version >/dev/null; } || fail "CONTRIBUTING.md says where to get what is missing"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$work/out
mkdir "$out"

# GoReleaser has no flag for its targets or its folder.
targets=$(IFS=,; tr / _ <<<"${platforms[*]}")
sed -e "s|^dist: .*|dist: '$work/built'|" -e "s|targets: .*|targets: [$targets]|" .goreleaser.yaml |
  VERSION=$version goreleaser release --snapshot --config -
mv "$work"/built/{xquare-conformance_*,SHA256SUMS} "$out"

# programs OS/ARCH FOLDER copies both programs there.
programs() {
  mkdir -p "$2"
  cp "$work"/built/xq{mock,conform}_"${1/\//_}"_*/xq* "$2"
}

npm_packages() {
  local platform os cpu name settings=("version=$version")
  mkdir "$work/npm"
  cp -R packages/npm "$work/npm/main"
  cp docs/reference/packages.md "$work/npm/main/README.md"
  for platform in "${platforms[@]}"; do
    read -r os cpu _ <<<"$(names "$platform")"
    name=@xquare/conformance-$os-$cpu
    settings+=("optionalDependencies.$name=$version")
    programs "$platform" "$work/npm/$os-$cpu"
    cat >"$work/npm/$os-$cpu/package.json" <<EOF
{
  "name": "$name",
  "version": "$version",
  "description": "The programs of @xquare/conformance for $os on $cpu",
  "os": ["$os"],
  "cpu": ["$cpu"],
  "preferUnplugged": true
}
EOF
  done
  (cd "$work/npm/main" && npm pkg set "${settings[@]}")
  (cd "$out" && npm pack --loglevel warn "$work"/npm/*)
}

wheels() {
  local platform tags tag folder stem
  for platform in "${platforms[@]}"; do
    read -r _ _ tags <<<"$(names "$platform")"
    folder=$work/wheels/$platform
    stem=$folder/xquare_conformance-$python_version
    programs "$platform" "$stem.data/scripts"
    mkdir "$folder/xquare_conformance"
    cp packages/python/xquare_conformance/{*.py,py.typed} "$folder/xquare_conformance"
    cp -R packages/python/dist-info "$stem.dist-info"
    echo "Version: $python_version" >>"$stem.dist-info/METADATA"
    {
      printf 'Wheel-Version: 1.0\nGenerator: package.sh\nRoot-Is-Purelib: false\n'
      for tag in $tags; do echo "Tag: py3-none-$tag"; done
    } >"$stem.dist-info/WHEEL"
    python3 -m wheel pack --dest-dir "$out" "$folder"
  done
}

wheels >/dev/null &
npm_packages >/dev/null
wait $!
(cd "$out" && shasum -a 256 -- *.tgz *.whl >>SHA256SUMS)

mkdir -p "${DIST:-dist}"
mv "$out"/* "${DIST:-dist}"
cat "${DIST:-dist}/SHA256SUMS"
