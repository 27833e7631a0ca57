#!/usr/bin/env bash
# Build both sides of a pull request, and print their paired comparison as Markdown.
# Run it in a throwaway checkout of the merge commit that also has that commit's parents.
set -euo pipefail

# The first checkout may take this file away, so the shell reads all of it before anything runs.
main() {
    local merge base
    merge=$(git rev-parse HEAD)
    if ! git rev-parse --verify --quiet "$merge^2" >/dev/null; then
        echo "HEAD is not a merge commit with both its parents. Check out refs/pull/N/merge, two commits deep." >&2
        exit 2
    fi
    export PATH="$PWD/.venv/bin:$PATH"

    git checkout --quiet --detach "$merge^1"
    build
    # Committed here alone, so that the revision's lock names the predictions in this cache.
    git add --all
    git -c user.name=ci -c user.email=ci@example.org commit --quiet --allow-empty --message "Base as built here"
    base=base-$(git rev-parse --short "$merge^1")
    git tag --force "$base" >&2

    git checkout --quiet --detach "$merge"
    build
    reliefbench compare "$base" --format markdown --fail-on-regression
}

build() {
    make .venv/.pinned >&2
    dvc repro >&2
}

main
exit
