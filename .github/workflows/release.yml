name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-24.04, build: window}
          - {os: ubuntu-24.04, build: static}
          - {os: ubuntu-24.04-arm, build: window}
          - {os: ubuntu-24.04-arm, build: static}
          - {os: macos-latest, build: window}
          - {os: windows-latest, build: window}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: .ci/archive ${{ matrix.build }} archives
        shell: bash
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}-${{ matrix.build }}
          path: archives/*

  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum kubeloupe-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes kubeloupe-* SHA256SUMS
