# Every published figure that we have. A caveat that is marked `incomparable` rules out a verdict.
citations:
  disaster: 'Ponce-López and Spataru 2022, "Social media data analysis framework for disaster response", Discover Artificial Intelligence 2:10, doi 10.1007/s44163-022-00026-4. The figures are those of its abstract.'
  medic: 'Alam et al. 2021, "MEDIC: A Multi-Task Learning Dataset for Disaster Image Classification", arXiv:2108.12828.'
  radiology: 'Ranti et al. 2020, "The Utility of General Domain Transfer Learning for Medical Language Tasks", arXiv:2002.06670.'

caveats:
  matched:
    text: A match by chosen settings. The paper does not give its feature settings, and ours are the closest of five that were tried. That the abstract's first figure is 66/33 is our inference.
  searched:
    text: The settings are the ones that the authors' grid search picks inside the training part. That the abstract's second figure is MDRM's own splits is our inference. Note the recall.
  unexplained:
    text: The settings are those that match on 66/33. We do not know which gave the published figure.
  severity:
    incomparable: true
    text: The published figures come from an unseeded split of 661 rows with an unknown balance.
  private:
    incomparable: true
    text: The paper's 1,977 reports were not released, so a run is on other reports. openi-findings uses the same protocol, and is no reproduction either.
  absent:
    incomparable: true
    text: We do not have this paper's result tables.

figures:
  - {study: mdrm-66-33, model: svc, metric: micro_precision, value: 0.83, citation: disaster, caveat: matched, command: make}
  - {study: mdrm-66-33, model: bernoulli-nb, metric: micro_precision, value: 0.59, citation: disaster, caveat: matched, command: make}
  - {study: mdrm-66-33, model: multinomial-nb, metric: micro_precision, value: 0.79, citation: disaster, caveat: matched, command: make}
  - {study: mdrm-official, model: svc, metric: micro_precision, value: 0.79, citation: disaster, caveat: unexplained, command: make}
  - {study: mdrm-official, model: bernoulli-nb, metric: micro_precision, value: 0.76, citation: disaster, caveat: searched, command: make}
  - {study: mdrm-official, model: multinomial-nb, metric: micro_precision, value: 0.91, citation: disaster, caveat: searched, command: make}
  - {study: floods-severity, model: bow-nb, metric: precision, value: 0.68, citation: disaster, caveat: severity, command: make}
  - {study: floods-severity, model: tfidf-nb, metric: precision, value: 0.70, citation: disaster, caveat: severity, command: make}
  - {study: floods-severity, model: distilbert, metric: precision, value: 0.92, citation: disaster, caveat: severity, command: make deep}
  - {study: head-ct, model: bert, metric: weighted_f1, value: 0.87, citation: radiology, caveat: private, command: reliefbench enable head-ct}
  - {study: head-ct, model: biobert, metric: weighted_f1, value: 0.87, citation: radiology, caveat: private, command: reliefbench enable head-ct}
  - {study: head-ct, model: lr, metric: weighted_f1, value: 0.53, citation: radiology, caveat: private, command: reliefbench enable head-ct}
  - {study: head-ct, model: bert-random, metric: weighted_f1, value: 0.39, citation: radiology, caveat: private, command: reliefbench enable head-ct}
  - {study: head-ct, model: lstm, metric: weighted_f1, value: 0.35, citation: radiology, caveat: private, command: reliefbench enable head-ct}
  - {study: medic-full, model: resnet50-multitask, metric: weighted_f1, value: null, citation: medic, caveat: absent, command: reliefbench enable medic-finetune}
