# Builds and tests the manylinux wheels, and attaches them to the release of a version's tag.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      matrix:
        arch: [x86_64, aarch64]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
      - name: Build the wheel, and test it with glibc 2.28
        run: make test-manylinux ARCH=${{ matrix.arch }}
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.arch }}
          path: build/packages/*.whl
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: wheel
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Make the release, if the wheels are of the tag's version
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag \
            --notes "CHANGELOG.md has the changes and the upgrade steps." \
            "foothill-${GITHUB_REF_NAME#v}"-*_x86_64.whl "foothill-${GITHUB_REF_NAME#v}"-*_aarch64.whl
