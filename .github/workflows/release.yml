# Pushing a tag such as v0.1.0 builds the addon for every platform and publishes to npm.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, host: ubuntu-24.04, flags: --use-napi-cross, native: true }
          - {
              target: aarch64-unknown-linux-gnu,
              host: ubuntu-24.04-arm,
              flags: --use-napi-cross,
              native: true,
            }
          - { target: x86_64-unknown-linux-musl, host: ubuntu-24.04, flags: --cross-compile }
          - { target: aarch64-unknown-linux-musl, host: ubuntu-24.04, flags: --cross-compile }
          - { target: x86_64-apple-darwin, host: macos-15 }
          - { target: aarch64-apple-darwin, host: macos-15, native: true }
          - { target: x86_64-pc-windows-msvc, host: windows-2025, native: true }
    runs-on: ${{ matrix.host }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: rustup update stable && rustup target add ${{ matrix.target }}
      - if: matrix.flags == '--cross-compile'
        uses: mlugg/setup-zig@v2
        with:
          version: 0.14.1
      - if: matrix.flags == '--cross-compile'
        run: pipx install cargo-zigbuild
      - run: npm ci --ignore-scripts
      - run: npm run build:addon -- --target ${{ matrix.target }} ${{ matrix.flags }}
      - name: Run the small example
        if: matrix.native
        run: npm run build:lib && node dist/cli/main.js run examples/kagome.toml --out runs/kagome
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: bindings/*.node
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: rustup update stable
      - run: sudo env "PATH=$PATH" "RUSTUP_HOME=$HOME/.rustup" .ci/run
      - uses: actions/download-artifact@v5
        with:
          path: artifacts
          merge-multiple: true
      - name: Publish
        run: |
          test "v$(node -p 'require("./package.json").version')" = "$GITHUB_REF_NAME"
          .ci/publish artifacts
