# Tests, then publishes dist/ on GitHub Pages.
# In the repository's settings, set Pages' source to GitHub Actions.
name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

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
      - uses: actions/cache@v4
        with:
          path: ~/.cache/centroidal
          key: centroidal-${{ hashFiles('py/centroidal/**/kernels/**', 'py/centroidal/support/compiler/**', 'py/tooling/**') }}
          restore-keys: centroidal-
      # This builds dist/ too. Nothing is published unless the checks pass.
      - run: python build.py test
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
