about: The baselines on frozen ResNet-50 features, on all of MEDIC. Needs torch.
include: [medic, _resnet]

features:
  medic-resnet50: {dataset: medic, encoder: resnet50}

probes:
  medic-full-resnet50-svc: {study: medic-full, model: resnet50-svc, features: medic-resnet50}
  medic-full-resnet50-nb: {study: medic-full, model: resnet50-nb, features: medic-resnet50}
  medic-full-resnet50-lr: {study: medic-full, model: resnet50-lr, features: medic-resnet50}
