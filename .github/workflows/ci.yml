name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test-and-package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: --linux }
          - { os: macos-15, target: --mac --config.mac.identity=- }
          - { os: windows-2025, target: --win }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm

      # As root, the test task installs its own virtual desktop, and can also test as another user.
      - name: Run every check and test
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          sudo env "PATH=$PATH" npm test
          sudo chown -R "$USER" .

      # The other tests assume Linux, with an X desktop.
      - name: Run the portable tests
        if: runner.os != 'Linux'
        run: npm test -- test/portable test/core/text test/platform/lines

      - name: Package
        run: npm run package -- ${{ matrix.target }}
      - uses: actions/upload-artifact@v5
        with:
          name: deckhand-${{ runner.os }}
          path: dist/deckhand-*
          if-no-files-found: error
          compression-level: 0
