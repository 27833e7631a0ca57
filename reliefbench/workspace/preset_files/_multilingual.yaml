models:
  multilingual:
    estimator: {kind: multilingual}
