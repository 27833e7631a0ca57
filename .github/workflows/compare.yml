# Builds both sides of a pull request, and puts their paired comparison in the job's summary.
name: compare
on: pull_request
permissions:
  contents: read
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      # The merge commit, and its parents: the base and the pull request's head.
      - uses: actions/checkout@v4
        with: {fetch-depth: 2}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: .github/compare.sh >> "$GITHUB_STEP_SUMMARY"
