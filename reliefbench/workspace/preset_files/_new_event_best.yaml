models:
  new-event-best:
    estimator: {kind: new-event-best, weights: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2,
                revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42}

runs:
  crisislex-later-events-new-event-best: {study: crisislex-later-events, model: new-event-best}
