about: The disaster paper's grid search, and its script's choices where ours differ.

studies:
  floods-severity-balanced:
    # As in their script, the test part is thinned too.
    dataset: floods
    task: binary
    derive:
      severe: {any_of: [impact_2, impact_3]}
    protocol: {kind: holdout, test: 0.4, seed: 42, balance: {ratio: 0.45, parts: [train, test]}}

models:
  bernoulli-nb-search:
    features: {kind: tfidf, token_pattern: '\w+|[^\w\s]'}
    estimator: {kind: bernoulli-nb}
    search:
      metric: subset_accuracy
      folds: 5
      shuffle: false
      grid:
        features: {max_df: [0.5, 0.75, 1.0], ngram_range: [[1, 1], [1, 2]], max_features: [5000, 10000, null],
                   use_idf: [true, false]}
  multinomial-nb-search:
    features: {kind: tfidf, token_pattern: '\w+|[^\w\s]'}
    estimator: {kind: multinomial-nb}
    search:
      metric: subset_accuracy
      folds: 5
      shuffle: false
      grid:
        features: {max_df: [0.5, 0.75, 1.0], ngram_range: [[1, 1], [1, 2]], max_features: [5000, 10000, null],
                   use_idf: [true, false]}
  svc-gamma-10:
    features: {kind: tfidf, stop_words: english, ngram_range: [1, 2], max_features: 10000}
    estimator: {kind: svc, C: 1, gamma: 10}
  authors-bow-nb:
    features: {kind: counts, token_pattern: '[a-z]{3,}', ngram_range: [2, 2], count_unknown: true}
    estimator: {kind: authors-nb, idf: false}
  authors-tfidf-nb:
    features: {kind: counts, token_pattern: '[a-z]{3,}', ngram_range: [2, 2], count_unknown: true}
    estimator: {kind: authors-nb, idf: true}

runs:
  mdrm-official-bernoulli-nb-search: {study: mdrm-official, model: bernoulli-nb-search}
  mdrm-official-multinomial-nb-search: {study: mdrm-official, model: multinomial-nb-search}
  mdrm-official-svc-gamma-10: {study: mdrm-official, model: svc-gamma-10}
  mdrm-66-33-bernoulli-nb-search: {study: mdrm-66-33, model: bernoulli-nb-search}
  mdrm-66-33-multinomial-nb-search: {study: mdrm-66-33, model: multinomial-nb-search}
  mdrm-66-33-svc-gamma-10: {study: mdrm-66-33, model: svc-gamma-10}
  mdrm-disaster-authors-bow-nb: {study: mdrm-disaster, model: authors-bow-nb}
  mdrm-disaster-authors-tfidf-nb: {study: mdrm-disaster, model: authors-tfidf-nb}
  mdrm-medical-authors-bow-nb: {study: mdrm-medical, model: authors-bow-nb}
  mdrm-medical-authors-tfidf-nb: {study: mdrm-medical, model: authors-tfidf-nb}
  mdrm-humanitarian-authors-bow-nb: {study: mdrm-humanitarian, model: authors-bow-nb}
  mdrm-humanitarian-authors-tfidf-nb: {study: mdrm-humanitarian, model: authors-tfidf-nb}
  tweets-disaster-authors-bow-nb: {study: tweets-disaster, model: authors-bow-nb}
  tweets-disaster-authors-tfidf-nb: {study: tweets-disaster, model: authors-tfidf-nb}
  floods-severity-authors-bow-nb: {study: floods-severity, model: authors-bow-nb}
  floods-severity-authors-tfidf-nb: {study: floods-severity, model: authors-tfidf-nb}
  floods-severity-balanced-majority: {study: floods-severity-balanced, model: majority}
  floods-severity-balanced-bow-nb: {study: floods-severity-balanced, model: bow-nb}
  floods-severity-balanced-tfidf-nb: {study: floods-severity-balanced, model: tfidf-nb}
  floods-severity-balanced-authors-bow-nb: {study: floods-severity-balanced, model: authors-bow-nb}
  floods-severity-balanced-authors-tfidf-nb: {study: floods-severity-balanced, model: authors-tfidf-nb}
