encoders:
  resnet50: {kind: image, weights: microsoft/resnet-50,
             revision: 34c2154c194f829b11125337b98c8f5f9965ff19}

models:
  resnet50-svc:
    features: {kind: frozen, encoder: resnet50}
    estimator: {kind: svc, C: 1, gamma: scale}
  resnet50-nb:
    features: {kind: frozen, encoder: resnet50}
    estimator: {kind: gaussian-nb}
  resnet50-lr:
    features: {kind: frozen, encoder: resnet50}
    estimator: {kind: lr, C: 10, max_iter: 1000}
