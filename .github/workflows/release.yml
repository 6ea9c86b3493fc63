# Pushing the tag vVERSION publishes that release. Run by hand, this only builds and checks the archives.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  cjson:
    name: fetch cJSON, with Debian's security patches
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 10
    steps:
      - run: |
          sed -i 's/^Types: deb$/Types: deb deb-src/' /etc/apt/sources.list.d/debian.sources
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends dpkg-dev
          apt-get source cjson
          mv cjson-*/ cjson
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: cjson
          path: cjson
          if-no-files-found: error

  build:
    name: build on ${{ matrix.runner }}
    needs: cjson
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # A binary runs on the glibc that it was built with, and on later ones. CUDA 12's runtime needs driver 525,
    # where 13's would need 580.
    container: nvidia/cuda:12.6.3-devel-ubuntu22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: cjson
          path: build-cjson
      - name: Build the archive
        run: |
          packaging/make-archive.sh build-cjson build-release -DBENCHGATE_CUDA=ON \
            -DBENCHGATE_REPOSITORY="$GITHUB_REPOSITORY"
      - name: Add the source of the libraries under the LGPL
        if: runner.arch == 'X64'
        run: |
          sed -i 's/^# deb-src/deb-src/' /etc/apt/sources.list
          apt-get update -qq
          mkdir library-sources
          dpkg-query -W -f '${source:Package}=${source:Version}\n' libglib2.0-dev libcsv-dev |
            (cd library-sources && xargs apt-get source --download-only)
          tar -cf build-release/library-sources.tar library-sources
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: release-${{ matrix.runner }}
          path: build-release
          if-no-files-found: error

  check:
    name: gate a repository in ${{ matrix.image }} on ${{ matrix.runner }}
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        image: ["ubuntu:22.04", "ubuntu:24.04"]
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }} # zizmor: ignore[unpinned-images] the matrix names each tag
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release-${{ matrix.runner }}
          path: build-release
      - name: Install only what the manual asks for
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends git libcurl4
          tar -xzf build-release/benchgate-*.tar.gz -C /usr/local --strip-components=1
      - run: packaging/try-installed.sh

  publish:
    name: publish
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # creates the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: release-*
          merge-multiple: true
      # Naming the archives by the tag fails if the tag is not the version that was built. COMMIT lets the
      # action download when it is pinned to this commit instead of the tag.
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          files=("benchgate-${GITHUB_REF_NAME#v}"-linux-{x86_64,aarch64}.tar.gz library-sources.tar)
          sha256sum "${files[@]}" >SHA256SUMS
          echo "$GITHUB_SHA" >COMMIT
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes \
            "${files[@]}" SHA256SUMS COMMIT
