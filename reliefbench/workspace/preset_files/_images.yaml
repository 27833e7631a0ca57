include: [_pixels]

encoders:
  resnet50: {kind: image, weights: microsoft/resnet-50,
             revision: 34c2154c194f829b11125337b98c8f5f9965ff19}
  dinov2: {kind: image, weights: facebook/dinov2-small,
           revision: ed25f3a31f01632728cabb09d1542f84ab7b0056}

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
  dinov2-svc:
    features: {kind: frozen, encoder: dinov2}
    estimator: {kind: svc, C: 1, gamma: scale}
  dinov2-nb:
    features: {kind: frozen, encoder: dinov2}
    estimator: {kind: gaussian-nb}
  dinov2-lr:
    features: {kind: frozen, encoder: dinov2}
    estimator: {kind: lr, C: 10, max_iter: 1000}
