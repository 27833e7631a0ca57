models:
  bert:
    network: {kind: text, weights: google-bert/bert-base-uncased, max_tokens: 256,
              revision: 86b5e0934494bd15c9632b12f734a8a67f723594}
    training: {epochs: 2, batch_size: 16, learning_rate: 0.0001, head_rate_factor: 10, warmup_steps: 30,
               weight_decay: 0.01}
  bert-random:
    network: {kind: text, weights: google-bert/bert-base-uncased, max_tokens: 256, pretrained: false,
              revision: 86b5e0934494bd15c9632b12f734a8a67f723594}
    training: {epochs: 2, batch_size: 16, learning_rate: 0.0001, head_rate_factor: 10, warmup_steps: 30,
               weight_decay: 0.01}
  lstm:
    network: {kind: lstm, width: 128, max_tokens: 256}
    training: {epochs: 10, batch_size: 32, learning_rate: 0.003}
