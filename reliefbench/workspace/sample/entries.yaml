# What `init --sample` puts in params.yaml, beside the downloads and datasets of its files.
studies:
  synthetic-mdrm-official:
    dataset: synthetic-mdrm
    task: multilabel
    targets: [request, aid_related, medical_help, water, food, shelter, floods]
    protocol: {kind: official}
  synthetic-floods:
    dataset: synthetic-floods
    task: binary
    derive:
      severe: {any_of: [impact_2, impact_3]}
    protocol: {kind: holdout, test: 0.33, folds: 5, seed: 42}
  synthetic-tweets:
    dataset: synthetic-tweets
    task: binary
    derive:
      disaster: {any_of: [choose_one], equals: Relevant}
    protocol: {kind: leave-one-group-out}
  synthetic-openi:
    dataset: synthetic-openi
    task: multilabel
    headline: weighted_f1
    protocol: {kind: holdout, test: 0.2, validation: 0.1, together: text, seed: 42}
  synthetic-medic:
    dataset: synthetic-medic
    task: multiclass
    protocol: {kind: official}

features:
  synthetic-medic-pixels: {dataset: synthetic-medic, encoder: pixels}

runs:
  synthetic-mdrm-official-majority: {study: synthetic-mdrm-official, model: majority}
  synthetic-mdrm-official-svc: {study: synthetic-mdrm-official, model: svc}
  synthetic-mdrm-official-lr: {study: synthetic-mdrm-official, model: lr}
  synthetic-floods-bow-nb: {study: synthetic-floods, model: bow-nb}
  synthetic-tweets-linear-svc: {study: synthetic-tweets, model: linear-svc}
  synthetic-openi-tuned: {study: synthetic-openi, model: tuned}
  synthetic-medic-majority: {study: synthetic-medic, model: majority}

probes:
  synthetic-medic-pixels-lr: {study: synthetic-medic, model: pixels-lr, features: synthetic-medic-pixels}

runtime:
  mirrors: [sample]
