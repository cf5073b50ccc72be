# Save as .github/workflows/xquare.yml, with xqconform.yaml at the top of your repository. Get the kit once, with:
#   git submodule add KIT_URL tools/xquare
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
          submodules: true # if the kit's repository is private, add a token or an ssh-key that can read both

      # Build your service here, and start its database.

      - uses: ./tools/xquare
        with:
          require: core
