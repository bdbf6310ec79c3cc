# Builds an archive on each platform. A tag also makes a draft release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux binary needs the glibc that it was built with, or a later one.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - name: Keep line endings on Windows
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/package --out=dist
      - name: Try the archive
        run: |
          mkdir trial
          tar -xzf dist/*.tar.gz --strip-components=1 -C trial
          cd trial
          [[ $GITHUB_REF_TYPE != tag || $(bin/hullform --version) == "hullform ${GITHUB_REF_NAME#v}" ]] || exit 1
          bin/hullform new kaito kaito
          bin/hullform -chdir=kaito fmt -check -recursive
          bin/hullform -chdir=kaito plan -offline
          mkdir state
          echo 'resource "random_pet" "a" {}' >state/main.tf
          bin/hullform -chdir=state apply -auto-approve
          bin/hullform -chdir=state plan -detailed-exitcode
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
