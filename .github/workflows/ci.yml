name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - uses: julia-actions/setup-julia@v3
      - run: cargo test --locked
      - run: cargo build --release --locked
      - run: julia --project=bindings/julia --threads=2 bindings/julia/test/runtests.jl
      - if: runner.os != 'Windows'
        run: make test-c test-stata

  # glibc 2.17 is the oldest that Rust supports. What is linked against it runs on any later one.
  release-linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - run: |
          docker run --rm --volume "$PWD:/source" --workdir /source \
            --volume "$(rustc --print sysroot):/rust:ro" quay.io/pypa/manylinux2014_x86_64 \
            sh -c 'PATH=/rust/bin:$PATH make dist stata'
      - uses: actions/upload-artifact@v7
        with:
          name: linux-x86_64
          path: |
            target/dist/*.tar.gz
            target/stata/package

  release-macos:
    strategy:
      matrix:
        os: [macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - run: make dist stata
      - uses: actions/upload-artifact@v7
        with:
          name: macos-${{ runner.arch }}
          path: |
            target/dist/*.tar.gz
            target/stata/package

  release-windows:
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - name: The library, for Microsoft's compiler
        run: |
          cargo build --release --locked
          mkdir -p target/dist/{bin,lib}
          cp target/release/mills.dll target/dist/bin
          cp target/release/{mills.dll.lib,mills.lib} target/dist/lib
          cp -r include LICENSE-* target/dist
      - name: The plugin, which MinGW links
        run: |
          rustup toolchain install stable-gnu --profile minimal
          RUSTUP_TOOLCHAIN=stable-gnu mingw32-make stata CC=gcc
      - uses: actions/upload-artifact@v7
        with:
          name: windows-x86_64
          path: |
            target/dist
            target/stata/package
