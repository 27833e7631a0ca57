models:
  resnet50-single:
    network: {kind: image, weights: microsoft/resnet-50, shared: false,
              revision: 34c2154c194f829b11125337b98c8f5f9965ff19}
    training: {epochs: 50, paper_epochs: 50, batch_size: 32, learning_rate: 0.00001, schedule: plateau,
               patience: 5, keep: best}
  resnet50-multitask:
    network: {kind: image, weights: microsoft/resnet-50,
              revision: 34c2154c194f829b11125337b98c8f5f9965ff19}
    training: {epochs: 50, paper_epochs: 50, batch_size: 32, learning_rate: 0.00001, schedule: plateau,
               patience: 5, keep: best}
  resnet50-multilabel:
    network: {kind: image, weights: microsoft/resnet-50,
              revision: 34c2154c194f829b11125337b98c8f5f9965ff19}
    training: {epochs: 50, paper_epochs: 50, batch_size: 32, learning_rate: 0.00001, schedule: plateau,
               patience: 5, keep: best}
