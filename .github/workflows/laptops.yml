# Runs the tests of triage and the desk on the systems that responders' laptops have.
name: laptops
on: [push, pull_request]
permissions:
  contents: read
jobs:
  triage:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: pip install --editable ".[dev]"
      - run: python -m pytest --numprocesses=auto -m "not slow" tests/tables tests/triage tests/desk
        env: {PYTHONUTF8: "1"}
