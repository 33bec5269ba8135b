name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, targets: deb AppImage tar.gz }
          - { os: macos-latest, targets: dmg }
          - { os: windows-latest, targets: nsis }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - name: Let Chromium's sandbox use user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # A deb must name a home page, which is wherever this repository is hosted.
      - run: npm pkg set homepage=${{ github.server_url }}/${{ github.repository }}
      - run: npm run package -- ${{ matrix.targets }}
      - uses: actions/upload-artifact@v4
        with:
          name: worklyn-companion-${{ runner.os }}
          path: release/worklyn-companion-*
      - run: npm test
      - run: npm run test:package
        if: runner.os == 'Linux'
