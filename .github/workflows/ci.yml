name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # pip and pre-commit clone the checkout.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The tests of a full disk mount a small one in a user namespace.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  # These have never been run. A test that needs a program which the runner lacks is skipped.
  other-systems:
    name: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-15
            tests: not linux
          - os: macos-15-intel
            tests: not linux
          - os: windows-2025
            tests: not linux and not posix
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      PYTHON: python
      PYTHONUTF8: "1" # The tests read their own files in the default encoding.
      TESTS: ${{ matrix.tests }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # The tests in those two folders kill processes and fill disks in Linux's ways.
      - run: sh scripts/test -m "$TESTS" --ignore tests/faults --ignore tests/forget
