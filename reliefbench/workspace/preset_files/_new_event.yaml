models:
  new-event:
    estimator: {kind: new-event}
