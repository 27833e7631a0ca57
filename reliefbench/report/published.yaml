# Every published score that we have, and the settings under which one of ours may stand beside it.
# `paper` names an entry of references.yaml.

# A caveat that is marked `incomparable` rules out a verdict.
caveats:
  matched:
    text: The paper does not give its feature settings. We tried five, and kept those that come closest to its scores. We infer that the abstract's first score is for the 66/33 split.
  searched:
    text: Our run has the settings that the authors' grid search picks inside the training set, and they give a very low recall. We infer that the abstract's second score is for MDRM's own splits.
  unexplained:
    text: Our SVC has the same settings here as on the 66/33 split. The authors may have used others on this split, and we do not know which.
  severity:
    incomparable: true
    text: The published scores come from an unseeded split of 661 rows with an unknown balance. In our split, half of the test texts also appear in the training set.
  private:
    incomparable: true
    text: The paper's 1,977 reports were not released, so a run is on other reports.
  absent:
    incomparable: true
    text: We do not have this paper's result tables.

# The SHA-256 of the files that the disaster paper used, by reader.
data:
  mdrm:
    - 7ca5e54492d0002cf648fa7ae62096ff3ed3318d0f4da32c8d579237b824634c
    - 6550f2378f233c089a84d42bfa4d5557b25dc327632c1a7b6c622f0a68115318
    - f8fe5bf1c8bf3773487d19b6d702a1635cb7b60b1827923093fe2005f0274ef8
  tweets: [9c6e3d4312d0ae54b9197f2d06fcf44f09936bc78a14ff07902d1d59c9e857c5]
  floods: [94394686b62e124eaca308e0cb4d473801a543ca87de2183b29c1968cd095536]

# The studies that follow a paper. `settings` is the entry in params.yaml, with a reader for its dataset.
studies:
  mdrm-official:
    paper: ponce-lopez2022
    settings:
      dataset: mdrm
      task: multilabel
      targets: [request, aid_related, medical_help, medical_products, search_and_rescue, security, military,
                water, food, shelter, clothing, money, missing_people, refugees, death, other_aid,
                infrastructure_related, transport, buildings, electricity, tools, hospitals, shops, aid_centers,
                other_infrastructure, weather_related, floods, storm, fire, earthquake, cold, other_weather,
                direct_report]
      protocol: {kind: official}
    remark: Its 33 labels are MDRM's 37 less related, offer (which has no positive in the official training split), PII and child_alone (which are always 0).
  mdrm-66-33:
    paper: ponce-lopez2022
    settings:
      dataset: mdrm
      task: multilabel
      targets: [related, request, offer, aid_related, medical_help, medical_products, search_and_rescue,
                security, military, water, food, shelter, clothing, money, missing_people, refugees, death,
                other_aid, infrastructure_related, transport, buildings, electricity, tools, hospitals, shops,
                aid_centers, other_infrastructure, weather_related, floods, storm, fire, earthquake, cold,
                other_weather, direct_report]
      deduplicate: true
      drop: {related: [2]}
      protocol: {kind: holdout, test: 0.33, seed: 42}
    remark: Its 35 labels are MDRM's 37 less PII and child_alone, which are always 0. Unlike the study on MDRM's own splits, it has related and offer.
  mdrm-disaster:
    paper: ponce-lopez2022
    settings: {dataset: mdrm, task: binary, derive: {disaster: {any_of: [related]}}, protocol: {kind: official}}
  mdrm-medical:
    paper: ponce-lopez2022
    settings:
      dataset: mdrm
      task: binary
      keep: {related: [1]}
      derive: {medical: {any_of: [aid_related, medical_products, other_aid, hospitals, aid_centers]}}
      protocol: {kind: official}
    remark: The name is the paper's. This is not MDRM's label medical_help, and in effect it is aid_related.
  mdrm-humanitarian:
    paper: ponce-lopez2022
    settings:
      dataset: mdrm
      task: binary
      keep: {related: [1]}
      derive: {humanitarian: {any_of: [water, food, shelter, medical_help]}}
      protocol: {kind: official}
  tweets-disaster:
    paper: ponce-lopez2022
    settings:
      dataset: tweets
      task: binary
      derive: {disaster: {any_of: [choose_one], equals: Relevant}}
      protocol: {kind: holdout, test: 0.4, seed: 42}
  floods-severity:
    paper: ponce-lopez2022
    settings:
      dataset: floods
      task: binary
      derive: {severe: {any_of: [impact_2, impact_3]}}
      protocol: {kind: holdout, test: 0.4, seed: 42}
  openi-findings: {paper: ranti2020, reader: openi, remark: "The paper used other reports, so this is not a reproduction."}
  head-ct: {paper: ranti2020, reader: table}
  medic-full: {paper: alam2021medic, reader: medic}
  medic-subset: {paper: alam2021medic, reader: medic, remark: "It has only a subset of the images, split again, so this is not a reproduction."}
  crisislex-later-events: {paper: seeberger2025, reader: crisislex}
  humaid-later-events: {paper: seeberger2025, reader: humaid}
  humaid-official: {paper: alam2021humaid, reader: humaid}

# The models that the verdicts are about, each with its run's `settings` laid over it.
models:
  svc: {features: &chosen {kind: tfidf, stop_words: english, ngram_range: [1, 2], max_features: 10000},
        estimator: {kind: svc, C: 1, gamma: 1}}
  bernoulli-nb: {features: *chosen, estimator: {kind: bernoulli-nb, alpha: 1.0}}
  multinomial-nb: {features: *chosen, estimator: {kind: multinomial-nb, alpha: 1.0}}
  bernoulli-nb-searched:
    features: {kind: tfidf, ngram_range: [1, 2], token_pattern: '\w+|[^\w\s]', max_df: 0.5}
    estimator: {kind: bernoulli-nb, alpha: 1.0}
  multinomial-nb-searched:
    features: {kind: tfidf, ngram_range: [1, 2], token_pattern: '\w+|[^\w\s]', use_idf: false}
    estimator: {kind: multinomial-nb, alpha: 1.0}

scores:
  - {study: mdrm-66-33, model: svc, settings: svc, metric: micro_precision, value: 0.83, caveat: matched, command: make}
  - {study: mdrm-66-33, model: bernoulli-nb, settings: bernoulli-nb, metric: micro_precision, value: 0.59, caveat: matched, command: make}
  - {study: mdrm-66-33, model: multinomial-nb, settings: multinomial-nb, metric: micro_precision, value: 0.79, caveat: matched, command: make}
  - {study: mdrm-official, model: svc, settings: svc, metric: micro_precision, value: 0.79, caveat: unexplained, command: make}
  - {study: mdrm-official, model: bernoulli-nb, settings: bernoulli-nb-searched, metric: micro_precision, value: 0.76, caveat: searched, command: make}
  - {study: mdrm-official, model: multinomial-nb, settings: multinomial-nb-searched, metric: micro_precision, value: 0.91, caveat: searched, command: make}
  - {study: floods-severity, model: bow-nb, metric: precision, value: 0.68, caveat: severity, command: make}
  - {study: floods-severity, model: tfidf-nb, metric: precision, value: 0.70, caveat: severity, command: make}
  - {study: floods-severity, model: distilbert, metric: precision, value: 0.92, caveat: severity, command: make deep}
  - {study: head-ct, model: bert, metric: weighted_f1, value: 0.87, caveat: private, command: reliefbench enable head-ct}
  - {study: head-ct, model: biobert, metric: weighted_f1, value: 0.87, caveat: private, command: reliefbench enable head-ct-biobert}
  - {study: head-ct, model: lr, metric: weighted_f1, value: 0.53, caveat: private, command: reliefbench enable head-ct}
  - {study: head-ct, model: bert-random, metric: weighted_f1, value: 0.39, caveat: private, command: reliefbench enable head-ct}
  - {study: head-ct, model: lstm, metric: weighted_f1, value: 0.35, caveat: private, command: reliefbench enable head-ct}
  - {study: medic-full, model: resnet50-multitask, metric: weighted_f1, value: null, caveat: absent, command: reliefbench enable medic-finetune}

# The disaster paper's comparison on its binary tasks.
binary:
  studies: [mdrm-disaster, mdrm-medical, mdrm-humanitarian, tweets-disaster, floods-severity]
  models: [bow-nb, tfidf-nb, distilbert]
  note: DistilBERT has the paper's recipe on floods-severity (10 epochs), and one epoch at batch 16 elsewhere. Its scores are kept under docs/results/, and the preset deep builds them again.

# Scores of models that we do not run. They are marks to beat, and never get a verdict.
marks:
  crisislex-later-events:
    metric: macro_f1
    values: {BERT: 0.518, BERT with entities masked: 0.544, their best: 0.563, Qwen2.5-14B: 0.453}
    note: They too train on earlier events and pool the later ones, but theirs are means of 5 seeds, on sets of 12,576, 4,252 and 4,794 tweets. The preset's own cleaning leaves 12,593, 4,237 and 4,778, so the test tweets are not quite the same.
  humaid-later-events:
    metric: macro_f1
    values: {BERT: 0.686, their best: 0.707, Qwen: 0.578}
    note: They too train on earlier events and pool the later ones, but theirs are means of 5 seeds on all 19 events, and a copy has all 19 only if it includes HumAID's set 2. We could not check that our splits hold the same tweets.
  humaid-official:
    metric: weighted_f1
    values: {SVM: 0.731, BERT: 0.758, RoBERTa: 0.760}
    note: They pool HumAID's own splits over all 19 events, and a copy has all 19 only if it includes HumAID's set 2. We could not check that our splits hold the same tweets.
