encoders:
  pixels: {kind: pixels}

models:
  pixels-svc:
    features: {kind: frozen, encoder: pixels}
    estimator: {kind: svc, C: 1, gamma: scale}
  pixels-nb:
    features: {kind: frozen, encoder: pixels}
    estimator: {kind: gaussian-nb}
  pixels-lr:
    features: {kind: frozen, encoder: pixels}
    estimator: {kind: lr, C: 10, max_iter: 1000}
