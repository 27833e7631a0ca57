"""What every stage stands on: params.yaml, paths, whole files, errors, tasks and parallel loops."""
