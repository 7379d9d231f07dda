# Builds every wheel on one machine, tests each on its own system, and attaches them to the release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: python build.py wheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: wheelhouse

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v5
        with:
          name: wheels
          path: wheelhouse
      # Without the sources, only the installed package can be imported.
      - run: rm -r py/centroidal
      - run: |
          pip install --no-index --no-deps --find-links wheelhouse centroidal
          pip install centroidal hypothesis pandas playwright pytest
      - run: >-
          python -m pytest tests/python/kmeans tests/python/rows tests/python/medoids
          tests/python/depots/test_service.py tests/python/methods/test_drop_in.py
          tests/python/support/test_compiler.py

  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: wheels
          path: wheelhouse
      - run: gh release create "$GITHUB_REF_NAME" wheelhouse/*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
