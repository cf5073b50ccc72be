# Save as .github/workflows/xquare.yml. It expects this kit in tools/xquare, and xqconform.yaml at the top.
name: XQUARE conformance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: tools/xquare/go.mod
          cache-dependency-path: tools/xquare/go.sum
      - name: Build xqconform
        run: go install -C tools/xquare ./cmd/xqconform

      # Build your service here, and start its database.

      - name: Judge the service
        run: xqconform run --require core --out xqconform-report
      - name: Add the report to the job summary
        if: ${{ !cancelled() && hashFiles('xqconform-report/report.md') != '' }}
        run: cat xqconform-report/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: xqconform-report
          path: xqconform-report
          if-no-files-found: ignore
