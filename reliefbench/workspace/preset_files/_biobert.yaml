models:
  biobert:
    network: {kind: text, weights: dmis-lab/biobert-base-cased-v1.2, max_tokens: 256}
    training: {epochs: 2, batch_size: 16, learning_rate: 0.0001, head_rate_factor: 10, warmup_steps: 30,
               weight_decay: 0.01}
