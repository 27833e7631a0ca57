about: ResNet-50, frozen and fine-tuned, on the subset of MEDIC. Needs torch.
include: [medic-subset, _resnet, _backbones]

features:
  medic-subset-resnet50: {dataset: medic-subset, encoder: resnet50}

probes:
  medic-subset-resnet50-svc: {study: medic-subset, model: resnet50-svc, features: medic-subset-resnet50}
  medic-subset-resnet50-nb: {study: medic-subset, model: resnet50-nb, features: medic-subset-resnet50}
  medic-subset-resnet50-lr: {study: medic-subset, model: resnet50-lr, features: medic-subset-resnet50}

finetunes:
  medic-subset-resnet50-multitask:
    study: medic-subset
    model: resnet50-multitask
    settings:
      network: {size: 128}
      training: {epochs: 2, batch_size: 16, learning_rate: 0.0003, head_rate_factor: 10, schedule: linear}
  medic-subset-resnet50-single:
    study: medic-subset
    model: resnet50-single
    settings:
      network: {size: 128}
      training: {epochs: 2, batch_size: 16, learning_rate: 0.0003, head_rate_factor: 10, schedule: linear}
  medic-subset-resnet50-multilabel:
    study: medic-subset-multilabel
    model: resnet50-multilabel
    settings:
      network: {size: 128}
      training: {epochs: 2, batch_size: 16, learning_rate: 0.0003, head_rate_factor: 10, schedule: linear}
