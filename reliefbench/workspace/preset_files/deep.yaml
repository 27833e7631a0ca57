about: The papers' neural text models but BioBERT, and `best`. Hours on two cores.
include: [_reports]

encoders:
  minilm: {kind: text, weights: sentence-transformers/all-MiniLM-L6-v2, max_tokens: 96,
           revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}

features:
  mdrm-minilm: {dataset: mdrm, encoder: minilm}

models:
  distilbert:
    network: {kind: text, weights: distilbert/distilbert-base-uncased, max_tokens: 128,
              revision: 12040accade4e8a0f71eabdb258fecc2e7e948be}
    training: {epochs: 10, paper_epochs: 10, batch_size: 4, learning_rate: 0.00005, warmup_steps: 500,
               weight_decay: 0.01}
  minilm-lr:
    features: {kind: frozen, encoder: minilm}
    estimator: {kind: lr, C: 10, max_iter: 1000}
  minilm:
    network: {kind: text, weights: sentence-transformers/all-MiniLM-L6-v2, pooling: mean, max_tokens: 96,
              revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
    training: {epochs: 3, batch_size: 32, learning_rate: 0.0001, head_rate_factor: 20, warmup_steps: 100,
               weight_decay: 0.01, threshold: validation}
  minilm-l12:
    network: {kind: text, weights: sentence-transformers/all-MiniLM-L12-v2, pooling: mean, max_tokens: 96,
              revision: a50ef00143b4d5391434df20ae11632588ac25be}
    training: {epochs: 3, batch_size: 32, learning_rate: 0.0001, head_rate_factor: 20, warmup_steps: 100,
               weight_decay: 0.01, threshold: validation}
  best:
    blend: {weight: 0.5}

probes:
  mdrm-official-minilm-lr: {study: mdrm-official, model: minilm-lr, features: mdrm-minilm}

finetunes:
  mdrm-official-minilm: {study: mdrm-official, model: minilm}
  mdrm-official-minilm-l12: {study: mdrm-official, model: minilm-l12}
  floods-severity-distilbert: {study: floods-severity, model: distilbert}
  mdrm-disaster-distilbert:
    study: mdrm-disaster
    model: distilbert
    settings: {training: {epochs: 1, batch_size: 16, warmup_steps: 100}}
  mdrm-medical-distilbert:
    study: mdrm-medical
    model: distilbert
    settings: {training: {epochs: 1, batch_size: 16, warmup_steps: 100}}
  mdrm-humanitarian-distilbert:
    study: mdrm-humanitarian
    model: distilbert
    settings: {training: {epochs: 1, batch_size: 16, warmup_steps: 100}}
  tweets-disaster-distilbert:
    study: tweets-disaster
    model: distilbert
    settings: {training: {epochs: 1, batch_size: 16, warmup_steps: 100}}
  openi-findings-lstm: {study: openi-findings, model: lstm}
  openi-findings-bert: {study: openi-findings, model: bert}
  openi-findings-bert-random: {study: openi-findings, model: bert-random}

blends:
  mdrm-official-best: {study: mdrm-official, model: best, first: tuned, second: minilm-l12}
