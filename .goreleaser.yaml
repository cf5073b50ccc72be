# The binaries, the archives and their checksums. Run it through scripts/package.sh, which adds the npm and Python packages.
version: 2
project_name: xquare-conformance
dist: dist

builds:
  - &program
    id: xqmock
    binary: xqmock
    main: ./cmd/xqmock
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0, GOWORK=off]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/xquare/conformance/internal/version.Number={{ .Version }}"]
  - <<: *program
    id: xqconform
    binary: xqconform
    main: ./cmd/xqconform

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [README.md, CONTRIBUTING.md, docs, reports/*.md, reports/*.yaml, reports/*.json, reports/samples, spec/*.yaml, spec/*.json]

checksum:
  name_template: SHA256SUMS

snapshot:
  version_template: "{{ .Env.VERSION }}"

release:
  disable: true
