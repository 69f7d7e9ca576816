# Runs the tests and the benchmark matrix on real x86-64 and Arm CPUs. The tables are in the run's
# summary and artifacts. To add a CPU, add its runner below.
name: CPUs

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  cpu:
    name: ${{ matrix.runner }} (${{ matrix.backend }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, backend: avx2 }
          - { runner: ubuntu-24.04-arm, backend: neon }
          - { runner: macos-15, backend: neon }
          - { runner: windows-2025, backend: avx2 }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - name: Test
        run: go test ./...
        env:
          BROADSIDE_EXPECT_BACKEND: ${{ matrix.backend }}
      - name: Test without assembly
        run: go test -tags purego ./...
        env:
          BROADSIDE_EXPECT_BACKEND: scalar
      - name: Benchmark matrix
        run: go run ./bench | tee matrix.md "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: matrix-${{ matrix.runner }}
          path: matrix.md
