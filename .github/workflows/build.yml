name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-22.04, binary: kubeloupe}
          - {os: macos-latest, binary: kubeloupe}
          - {os: windows-latest, binary: kubeloupe.exe}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: cargo test --locked
      - run: cargo build --release --locked
      - uses: actions/upload-artifact@v4
        with:
          name: kubeloupe-${{ runner.os }}-${{ runner.arch }}
          path: target/release/${{ matrix.binary }}
