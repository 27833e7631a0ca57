encoders:
  dinov2: {kind: dinov2-small}

models:
  dinov2-svc:
    features: {kind: frozen, encoder: dinov2}
    estimator: {kind: svc, C: 1, gamma: scale}
  dinov2-nb:
    features: {kind: frozen, encoder: dinov2}
    estimator: {kind: gaussian-nb}
  dinov2-lr:
    features: {kind: frozen, encoder: dinov2}
    estimator: {kind: lr, C: 10, max_iter: 1000}
