# Tests, builds and tries the installers on each system. A tag such as v1.2.3 also publishes them.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RELEASE_FEED: ${{ vars.RELEASE_FEED || format('{0}/{1}/releases/latest/download/latest.json', github.server_url, github.repository) }}
  RELEASE_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
  RELEASE_PUBLISHER: ${{ vars.RELEASE_PUBLISHER }}
  RELEASE_MAINTAINER: ${{ vars.RELEASE_MAINTAINER }}
  POLAR_ORGANIZATION_ID: ${{ vars.POLAR_ORGANIZATION_ID }}
  POLAR_BENEFIT_ID: ${{ vars.POLAR_BENEFIT_ID }}

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # A package runs on systems as new as the one that built it, so this is the oldest that is supported.
      image: python:3.11-bookworm
      # The tests make network namespaces, and count on orphans being reaped.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/
          if-no-files-found: error

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows, runner: windows-latest, suffix: exe }
          - { system: macos, runner: macos-latest, suffix: dmg }
    name: ${{ matrix.system }}
    # A key on a token needs the machine that it is plugged into. No pull request runs there.
    runs-on: ${{ matrix.system == 'windows' && github.ref_type == 'tag' && vars.WINDOWS_SIGN_RUNNER || matrix.runner }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1"
      SIGNS: ${{ github.ref_type == 'tag' }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: matrix.system == 'windows'
        run: choco install nsis --yes --no-progress
      # The rest of the suite needs Linux: its namespaces, terminals and X server.
      - name: Test
        run: |
          source scripts/setup.sh
          python_packages "[dev]"
          "$bin/python" -m pytest -q tests/board/test_{card_files,operations,released,replay,undo}.py \
            tests/loop/test_{demo,planner,router}.py tests/test_updates.py
      - name: Test what is particular to Windows
        if: matrix.system == 'windows'
        run: |
          source scripts/setup.sh
          "$bin/python" -m pytest -q
      - name: Install Azure Trusted Signing's library
        if: matrix.system == 'windows' && env.SIGNS == 'true' && vars.WINDOWS_SIGN_METADATA
        run: |
          nuget install Microsoft.Trusted.Signing.Client -ExcludeVersion -OutputDirectory "$RUNNER_TEMP"
          library=Microsoft.Trusted.Signing.Client/bin/x64/Azure.CodeSigning.Dlib.dll
          echo "WINDOWS_SIGN_DLIB=$RUNNER_TEMP/$library" >> "$GITHUB_ENV"
      - name: Install the signing tool
        if: matrix.system == 'windows' && env.SIGNS == 'true' && vars.WINDOWS_SIGN_SETUP
        run: bash -euc "$SETUP"
        env:
          SETUP: ${{ vars.WINDOWS_SIGN_SETUP }}
      - name: Build
        run: packaging/build
        env:
          WINDOWS_CERTIFICATE: ${{ env.SIGNS == 'true' && secrets.WINDOWS_CERTIFICATE || '' }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ env.SIGNS == 'true' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
          WINDOWS_CERTIFICATE_THUMBPRINT: ${{ env.SIGNS == 'true' && vars.WINDOWS_CERTIFICATE_THUMBPRINT || '' }}
          WINDOWS_CERTIFICATE_STORE: ${{ vars.WINDOWS_CERTIFICATE_STORE }}
          WINDOWS_KEY_PROVIDER: ${{ env.SIGNS == 'true' && vars.WINDOWS_KEY_PROVIDER || '' }}
          WINDOWS_KEY_CONTAINER: ${{ env.SIGNS == 'true' && secrets.WINDOWS_KEY_CONTAINER || '' }}
          WINDOWS_SIGN_COMMAND: ${{ env.SIGNS == 'true' && vars.WINDOWS_SIGN_COMMAND || '' }}
          WINDOWS_SIGN_SECRET: ${{ env.SIGNS == 'true' && secrets.WINDOWS_SIGN_SECRET || '' }}
          WINDOWS_SIGN_METADATA: ${{ vars.WINDOWS_SIGN_METADATA }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
          AZURE_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
          AZURE_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
          AZURE_CLIENT_SECRET: ${{ env.SIGNS == 'true' && secrets.AZURE_CLIENT_SECRET || '' }}
          MACOS_CERTIFICATE: ${{ env.SIGNS == 'true' && secrets.MACOS_CERTIFICATE || '' }}
          MACOS_CERTIFICATE_PASSWORD: ${{ env.SIGNS == 'true' && secrets.MACOS_CERTIFICATE_PASSWORD || '' }}
          APPLE_APP_PASSWORD: ${{ env.SIGNS == 'true' && secrets.APPLE_APP_PASSWORD || '' }}
          APPLE_ID: ${{ vars.APPLE_ID }}
          APPLE_TEAM_ID: ${{ vars.APPLE_TEAM_ID }}
          MACOS_BUNDLE_ID: ${{ vars.MACOS_BUNDLE_ID }}
      - name: Install and use it
        run: packaging/check-${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/*.${{ matrix.suffix }}
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, others]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Write the checksums and the release feed
        run: |
          python3 packaging/publish.py dist "${GITHUB_REF_NAME#v}" \
            --base-url "$RELEASE_HOMEPAGE/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
