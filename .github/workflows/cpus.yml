# Runs the tests on real x86-64 and Arm CPUs, with the oldest Go that go.mod allows and the newest, and
# the benchmark matrix with the newest. Each run's artifacts have the files to put in bench/results.
# To add a CPU, add its runner to both lists below, with a name if the system does not tell it.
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
          - { runner: ubuntu-24.04-arm, backend: neon, cpu: GitHub Arm runner }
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
      # .ci/run cannot do this on NEON, since the detector does not run under its emulator.
      - name: Test with the race detector
        if: matrix.go == 'stable' && matrix.backend == 'neon'
        run: go test -short -race ./...
        env:
          BROADSIDE_EXPECT_BACKEND: neon
      - name: Benchmark matrix
        if: matrix.go == 'stable'
        run: |
          rm bench/results/*.txt
          go run ./bench/record ${CPU:+-cpu "$CPU"}
          go run ./bench/render
          sed -n '/<!-- table matrix -->/,/<!-- end -->/p' docs/performance.md >>"$GITHUB_STEP_SUMMARY"
        env:
          CPU: ${{ matrix.cpu }}
      - uses: actions/upload-artifact@v7
        if: matrix.go == 'stable'
        with:
          name: results-${{ matrix.runner }}
          path: bench/results/*.txt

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
        run: go test -short -exec "$PWD/scripts/node-wasm" ./kernels ./trees ./mesh ./internal/{dispatch,meshes,testing/golden}
      - name: Build for WASI
        run: GOOS=wasip1 go build ./examples/collide
      - name: Benchmark matrix
        run: |
          unset GOOS GOARCH
          rm bench/results/*.txt
          go run ./bench/record -wasm
          go run ./bench/render
          sed -n '/<!-- table matrix -->/,/<!-- end -->/p' docs/performance.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: results-wasm
          path: bench/results/*.txt
