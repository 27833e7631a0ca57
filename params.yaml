# What `dvc repro` builds. A model is trained only where a run names it.
# reliefbench's manual explains each key, in docs/researchers/params.md.

# Each file is looked for in the mirrors, then under each URL, and must match its SHA-256.
downloads:
  mdrm:
    files:
      disaster_response_messages_training.csv: 7ca5e54492d0002cf648fa7ae62096ff3ed3318d0f4da32c8d579237b824634c
      disaster_response_messages_validation.csv: 6550f2378f233c089a84d42bfa4d5557b25dc327632c1a7b6c622f0a68115318
      disaster_response_messages_test.csv: f8fe5bf1c8bf3773487d19b6d702a1635cb7b60b1827923093fe2005f0274ef8
    urls:
      - https://raw.githubusercontent.com/IslandsLab/NLP-Disaster/da322f008bc69660f2f49979a06c47c389256d0a/data
      - https://raw.githubusercontent.com/YuxiangChai/NLP_Disaster_Tweets/61ef3070ad74bd5a0f8dbc1e15fba776860cc48b/data
      - https://s3.amazonaws.com/datasets.huggingface.co
  tweets:
    files:
      socialmedia-disaster-tweets-DFE.csv: 9c6e3d4312d0ae54b9197f2d06fcf44f09936bc78a14ff07902d1d59c9e857c5
    urls:
      - https://raw.githubusercontent.com/IslandsLab/NLP-Disaster/da322f008bc69660f2f49979a06c47c389256d0a/data
  floods:
    files:
      Stevens2016_Met_CEH_Dataset_Public_Version.csv: 94394686b62e124eaca308e0cb4d473801a543ca87de2183b29c1968cd095536
    urls:
      - https://raw.githubusercontent.com/IslandsLab/NLP-Disaster/da322f008bc69660f2f49979a06c47c389256d0a/data
  openi:
    files:
      NLMCXR_reports.tgz: 8fb6de7eec73d8c3665067ad4bb003ccd57f971ae316d2642e1627ac7268667a
    urls:
      - https://openi.nlm.nih.gov/imgs/collections
      - https://raw.githubusercontent.com/mlmed/torchxrayvision/f4087a0b0d0cdc6a5877fb5456965b6d29adb1e5/torchxrayvision/data

datasets:
  mdrm:
    reader: mdrm
    path: data/raw/mdrm
    about: Multilingual Disaster Response Messages, from Robert Munro and Figure Eight, labelled by paid and volunteer native speakers.
    licence: The author's 2021 release is CC BY 4.0. This is the earlier release, which also has the social-media rows.
    citation: Munro 2012, "Processing short message communications in low-resource languages".
  tweets:
    reader: tweets
    path: data/raw/tweets
    about: Tweets that Figure Eight had labelled as relevant to a disaster or not.
    licence: Not confirmed.
    citation: Figure Eight, "Disasters on social media".
  floods:
    reader: floods
    path: data/raw/floods
    about: UK floods, with a description and the impact categories that the table's authors gave them.
    licence: Not confirmed.
    citation: Stevens, Clarke and Nicholls 2016 (the UnifiedCEHMET table).
  openi:
    reader: openi
    path: data/raw/openi
    about: Chest X-ray reports, with MeSH headings from the publishers' coders.
    licence: CC BY-NC-ND 4.0.
    citation: Open-i, from Indiana University and the US National Library of Medicine.

# To leave out MDRM's social-media rows, give a study `drop: {genre: [social]}`.
studies:
  mdrm-official:
    dataset: mdrm
    task: multilabel
    # Not `related`, and not `offer`, which has no positive in the official training split.
    targets: [request, aid_related, medical_help, medical_products, search_and_rescue, security, military,
              water, food, shelter, clothing, money, missing_people, refugees, death, other_aid,
              infrastructure_related, transport, buildings, electricity, tools, hospitals, shops, aid_centers,
              other_infrastructure, weather_related, floods, storm, fire, earthquake, cold, other_weather,
              direct_report]
    protocol: {kind: official}
    slices: [genre]
  mdrm-66-33:
    dataset: mdrm
    task: multilabel
    targets: [related, request, offer, aid_related, medical_help, medical_products, search_and_rescue,
              security, military, water, food, shelter, clothing, money, missing_people, refugees, death,
              other_aid, infrastructure_related, transport, buildings, electricity, tools, hospitals, shops,
              aid_centers, other_infrastructure, weather_related, floods, storm, fire, earthquake, cold,
              other_weather, direct_report]
    deduplicate: true
    drop: {related: [2]}
    protocol: {kind: holdout, test: 0.33, folds: 5, seed: 42}
    slices: [genre]
  mdrm-disaster:
    dataset: mdrm
    task: binary
    derive:
      disaster: {any_of: [related]}
    protocol: {kind: official}
    slices: [genre]
  mdrm-medical:
    dataset: mdrm
    task: binary
    keep: {related: [1]}
    derive:
      medical: {any_of: [aid_related, medical_products, other_aid, hospitals, aid_centers]}
    protocol: {kind: official}
    slices: [genre]
  mdrm-humanitarian:
    dataset: mdrm
    task: binary
    keep: {related: [1]}
    derive:
      humanitarian: {any_of: [water, food, shelter, medical_help]}
    protocol: {kind: official}
    slices: [genre]
  tweets-disaster:
    dataset: tweets
    task: binary
    derive:
      disaster: {any_of: [choose_one], equals: Relevant}
    protocol: {kind: holdout, test: 0.4, seed: 42}
  floods-severity:
    dataset: floods
    task: binary
    derive:
      severe: {any_of: [impact_2, impact_3]}
    protocol: {kind: holdout, test: 0.4, seed: 42}
  openi-findings:
    dataset: openi
    task: multilabel
    headline: weighted_f1
    protocol: {kind: holdout, test: 0.2, validation: 0.1, together: text, seed: 42}

models:
  majority:
    estimator: {kind: majority}
  bernoulli-nb:
    features: {kind: tfidf, stop_words: english, ngram_range: [1, 2], max_features: 10000}
    estimator: {kind: bernoulli-nb, alpha: 1.0}
  multinomial-nb:
    features: {kind: tfidf, stop_words: english, ngram_range: [1, 2], max_features: 10000}
    estimator: {kind: multinomial-nb, alpha: 1.0}
  bow-nb:
    features: {kind: counts, token_pattern: '[a-z]{3,}', ngram_range: [2, 2]}
    estimator: {kind: multinomial-nb, alpha: 1.0}
  tfidf-nb:
    features: {kind: tfidf, token_pattern: '[a-z]{3,}', ngram_range: [2, 2]}
    estimator: {kind: multinomial-nb, alpha: 1.0}
  svc:
    features: {kind: tfidf, stop_words: english, ngram_range: [1, 2], max_features: 10000}
    estimator: {kind: svc, C: 1, gamma: 1}
  linear-svc:
    features: {kind: tfidf}
    # scikit-learn would turn to its slower primal solver once there are more examples than words.
    estimator: {kind: linear-svc, C: 1, dual: true}
  lr:
    features: {kind: tfidf}
    estimator: {kind: lr, C: 1}
  tuned:
    estimator: {kind: tuned, smooth_C: 4, selective_C: 0.5, longest_phrase: 1}

runs:
  mdrm-official-majority: {study: mdrm-official, model: majority}
  # These two have the settings that the authors' grid search picks here; the preset `authors` runs it.
  mdrm-official-bernoulli-nb:
    study: mdrm-official
    model: bernoulli-nb
    settings:
      features: {stop_words: null, max_features: null, token_pattern: '\w+|[^\w\s]', max_df: 0.5}
  mdrm-official-multinomial-nb:
    study: mdrm-official
    model: multinomial-nb
    settings:
      features: {stop_words: null, max_features: null, token_pattern: '\w+|[^\w\s]', use_idf: false}
  mdrm-official-svc: {study: mdrm-official, model: svc}
  mdrm-official-linear-svc: {study: mdrm-official, model: linear-svc}
  mdrm-official-lr: {study: mdrm-official, model: lr}
  mdrm-official-tuned: {study: mdrm-official, model: tuned}

  mdrm-66-33-majority: {study: mdrm-66-33, model: majority}
  mdrm-66-33-bernoulli-nb: {study: mdrm-66-33, model: bernoulli-nb}
  mdrm-66-33-multinomial-nb: {study: mdrm-66-33, model: multinomial-nb}
  mdrm-66-33-svc: {study: mdrm-66-33, model: svc}
  mdrm-66-33-linear-svc: {study: mdrm-66-33, model: linear-svc}
  mdrm-66-33-lr: {study: mdrm-66-33, model: lr}
  mdrm-66-33-tuned: {study: mdrm-66-33, model: tuned}

  mdrm-disaster-majority: {study: mdrm-disaster, model: majority}
  mdrm-disaster-bow-nb: {study: mdrm-disaster, model: bow-nb}
  mdrm-disaster-tfidf-nb: {study: mdrm-disaster, model: tfidf-nb}
  mdrm-disaster-svc: {study: mdrm-disaster, model: svc}
  mdrm-disaster-linear-svc: {study: mdrm-disaster, model: linear-svc}
  mdrm-disaster-lr: {study: mdrm-disaster, model: lr}
  mdrm-disaster-tuned: {study: mdrm-disaster, model: tuned}

  mdrm-medical-majority: {study: mdrm-medical, model: majority}
  mdrm-medical-bow-nb: {study: mdrm-medical, model: bow-nb}
  mdrm-medical-tfidf-nb: {study: mdrm-medical, model: tfidf-nb}
  mdrm-medical-svc: {study: mdrm-medical, model: svc}
  mdrm-medical-linear-svc: {study: mdrm-medical, model: linear-svc}
  mdrm-medical-lr: {study: mdrm-medical, model: lr}
  mdrm-medical-tuned: {study: mdrm-medical, model: tuned}

  mdrm-humanitarian-majority: {study: mdrm-humanitarian, model: majority}
  mdrm-humanitarian-bow-nb: {study: mdrm-humanitarian, model: bow-nb}
  mdrm-humanitarian-tfidf-nb: {study: mdrm-humanitarian, model: tfidf-nb}
  mdrm-humanitarian-svc: {study: mdrm-humanitarian, model: svc}
  mdrm-humanitarian-linear-svc: {study: mdrm-humanitarian, model: linear-svc}
  mdrm-humanitarian-lr: {study: mdrm-humanitarian, model: lr}
  mdrm-humanitarian-tuned: {study: mdrm-humanitarian, model: tuned}

  tweets-disaster-majority: {study: tweets-disaster, model: majority}
  tweets-disaster-bow-nb: {study: tweets-disaster, model: bow-nb}
  tweets-disaster-tfidf-nb: {study: tweets-disaster, model: tfidf-nb}
  tweets-disaster-svc: {study: tweets-disaster, model: svc}
  tweets-disaster-linear-svc: {study: tweets-disaster, model: linear-svc}
  tweets-disaster-lr: {study: tweets-disaster, model: lr}
  tweets-disaster-tuned: {study: tweets-disaster, model: tuned}

  floods-severity-majority: {study: floods-severity, model: majority}
  floods-severity-bow-nb: {study: floods-severity, model: bow-nb}
  floods-severity-tfidf-nb: {study: floods-severity, model: tfidf-nb}
  floods-severity-svc: {study: floods-severity, model: svc}
  floods-severity-linear-svc: {study: floods-severity, model: linear-svc}
  floods-severity-lr: {study: floods-severity, model: lr}
  floods-severity-tuned: {study: floods-severity, model: tuned}

  openi-findings-majority: {study: openi-findings, model: majority}
  openi-findings-multinomial-nb: {study: openi-findings, model: multinomial-nb}
  openi-findings-svc: {study: openi-findings, model: svc}
  openi-findings-linear-svc: {study: openi-findings, model: linear-svc}
  openi-findings-lr:
    study: openi-findings
    model: lr
    settings:
      features: {kind: counts}
  openi-findings-tuned:
    study: openi-findings
    model: tuned
    settings:
      estimator: {longest_phrase: 3}

# These cannot change a result, so changing them reruns none.
runtime:
  jobs: -1
  mirrors: [../shared/datasets]  # folders in which to look for a download first; they need not exist
  cluster: null
