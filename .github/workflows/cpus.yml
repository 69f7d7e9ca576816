# Runs the tests on real x86-64 and Arm CPUs, with the oldest Go that go.mod allows and the newest, and
# the benchmark matrix with the newest. The tables are in the run's summary and artifacts.
# To add a CPU, add its runner to both lists below.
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
    name: ${{ matrix.runner }} (${{ matrix.backend }}, Go ${{ matrix.go }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
        go: ["1.24", stable]
        include:
          - { runner: ubuntu-24.04, backend: avx2 }
          - { runner: ubuntu-24.04-arm, backend: neon }
          - { runner: macos-15, backend: neon }
          - { runner: windows-2025, backend: avx2 }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: ${{ matrix.go }}
      - name: Test
        run: go test ./...
        env:
          BROADSIDE_EXPECT_BACKEND: ${{ matrix.backend }}
      - name: Test without assembly
        run: go test -tags purego ./...
        env:
          BROADSIDE_EXPECT_BACKEND: scalar
      - name: Benchmark matrix
        if: matrix.go == 'stable'
        run: go run ./bench | tee matrix.md "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: matrix.go == 'stable'
        with:
          name: matrix-${{ matrix.runner }}
          path: matrix.md

  wasm:
    name: WebAssembly (simd128, Go stable)
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      GOARCH: wasm
      GOOS: js
      BROADSIDE_EXPECT_BACKEND: simd128
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - name: Test under node
        run: go test -short -exec "$PWD/scripts/node-wasm" ./kernels ./trees ./internal/{dispatch,testing/golden}
      - name: Build for WASI
        run: GOOS=wasip1 go build ./examples/collide
      - name: Benchmark matrix
        run: go run -exec "$PWD/scripts/node-wasm" ./bench | tee "$GITHUB_STEP_SUMMARY"
