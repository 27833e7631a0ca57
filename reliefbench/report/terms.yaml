# The report's glossary.
terms:
  test, validation: The test part is scored once a model is fitted, and informs nothing in it. The validation part is not trained on either, but a model may choose its thresholds or settings there.
  cv: "Cross-validation inside the training part: the mean over its folds, each held out in turn."
  pooled: One score over all the held-out sets together, where the headline is the mean of their scores.
  twins: A scored example has a twin if the training part holds the same input, or a text that differs only in case, spaces and URLs. "Without twins" scores the other test examples.
  micro, macro, weighted: Micro counts all labels' decisions together. Macro is the plain mean of the labels' scores, and weighted counts each label by its support.
  support, missed, false alarm: A label's positives in the test part; one of them that the model did not find; and a negative that it flagged.

# A model's sentence is its estimator's, then its features'.
estimators:
  majority: Always gives the training part's commonest answer
  bernoulli-nb: Bernoulli naive Bayes
  multinomial-nb: Multinomial naive Bayes
  gaussian-nb: Gaussian naive Bayes
  authors-nb: Naive Bayes, with the prior added once for each token and ties sent to yes,
  svc: A support vector machine with an RBF kernel
  nystroem-svc: A support vector machine with an approximate RBF kernel
  linear-svc: A linear support vector machine
  lr: Logistic regression
  tuned: The weighted mean of two logistic regressions, one on TF-IDF of words and pieces of words and one on which words are there. The weight and the threshold are chosen on held-out rows, never the test part's
  new-event: A linear model on words and pieces of words, built for events that it has not seen
  new-event-best: A model with pretrained weights, built for events that it has not seen
features:
  tfidf: on TF-IDF
  counts: on word counts
  frozen: on frozen features
