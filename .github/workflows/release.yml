# Builds every package for a tag such as v1.2.3, and attaches them to a draft release. It publishes to no registry.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install what the next steps need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates dpkg-dev git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -F "AC_INIT([cuenv], [${GITHUB_REF_NAME#v}])" configure.ac
      - name: Test
        run: ./bootstrap check
      - name: Build the archives and wheels
        run: |
          git config --global --add safe.directory "$PWD"
          ./bootstrap package x86_64
          ./bootstrap package aarch64
      - name: Build the source tarball and the Debian package
        run: make -C build deb
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          if-no-files-found: error
          path: |
            build/cuenv-*.tar.*
            build/cuenv-*.whl
            build/cuenv_*.deb

  conda:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: release
          create-args: --channel conda-forge rattler-build
      - name: Build the conda package
        run: >
          micromamba run --name release rattler-build build --recipe config/conda/recipe.yaml
          --channel conda-forge --output-dir "$RUNNER_TEMP/conda"
      - uses: actions/upload-artifact@v4
        with:
          name: conda-${{ matrix.runner }}
          if-no-files-found: error
          path: ${{ runner.temp }}/conda/linux-*/cuenv-*.conda

  release:
    if: github.ref_type == 'tag'
    needs: [packages, conda]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Attach the packages and their checksums to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir release && find built -type f -exec cp {} release \;
          cd release && sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "cuenv $GITHUB_REF_NAME" ./* ../SHA256SUMS
