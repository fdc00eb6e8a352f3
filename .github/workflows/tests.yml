name: tests
on:
  push:
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
permissions:
  contents: read
jobs:
  systems:
    if: github.event_name != 'schedule'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", command: bash .ci/run }
          - { os: ubuntu-24.04-arm, python: "3.14", command: python start.py test }
          - { os: macos-15-intel, python: "3.13", command: python start.py test }
          - { os: macos-latest, python: "3.12", command: python start.py test }
          - { os: windows-latest, python: "3.13", command: python start.py test }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: ${{ matrix.command }}
  newest-dependencies:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install uv && python -m scripts.lock --upgrade
      - run: bash .ci/run
