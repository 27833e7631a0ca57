# Builds both sides of a pull request, and puts their paired comparison in the job's summary.
name: compare
on: pull_request
permissions:
  contents: read
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, ref: "${{ github.event.pull_request.base.sha }}"}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Build the base
        # Committed on this runner alone, so that the revision's lock names the predictions in this cache.
        run: |
          make .venv/.pinned
          PATH="$PWD/.venv/bin:$PATH" dvc repro
          git -c user.name=ci -c user.email=ci@example.org commit --all --allow-empty --message "Base as built here"
          git tag base
      - name: Build the pull request
        run: |
          git checkout "$GITHUB_SHA"
          make .venv/.pinned
          PATH="$PWD/.venv/bin:$PATH" dvc repro
      - name: Compare
        run: .venv/bin/reliefbench compare base --format markdown --fail-on-regression >> "$GITHUB_STEP_SUMMARY"
