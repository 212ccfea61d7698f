name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always
  # The oldest Rust that the workspace supports. A fixed one also keeps new lints from failing old commits.
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  # Each system's archive waits for its own tests only.
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/maquette
            target/debug
          key: test-${{ matrix.system }}-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('**/Cargo.lock') }}
          restore-keys: test-${{ matrix.system }}-${{ env.RUSTUP_TOOLCHAIN }}-
      - run: ci/test
        env:
          # The usual folder lies behind a link on macOS, and has a shortened name on Windows.
          TMPDIR: ${{ runner.temp }}
          TMP: ${{ runner.temp }}
      - id: dist
        if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
        # A program that is linked on this Ubuntu needs its glibc, which many users lack.
        run: |
          if [ "$RUNNER_OS" = Linux ]; then
            docker run --rm -v "$PWD:/src" -w /src -e CARGO_TARGET_DIR=target/debian "rust:$RUSTUP_TOOLCHAIN-bookworm" ci/dist
          else
            ci/dist
          fi
      - if: steps.dist.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: maquette-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/debian/dist/*.tar.gz
            target/dist/*.tar.gz
            target/dist/*.zip

  compat:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The released commit is the baseline.
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/cache@v4
        with:
          path: ~/.cache/maquette
          key: compat-${{ hashFiles('xtask/src/compat.rs') }}
      - run: cargo xtask compat
