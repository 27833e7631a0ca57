# The report's glossary.
terms:
  Precision, recall, F1: Precision is the share of a model's flags that are right. Recall is the share of the true cases that it finds. F1 combines the two. Each runs from 0 to 1, and higher is better.
  Micro, macro, weighted: Micro counts all labels' decisions together. Macro is the plain mean of the labels' scores. Weighted counts each label by its support.
  Training, validation and test set: A model learns from the training set. It may choose its thresholds or settings on the validation set. The test set is scored last, and informs nothing in the model.
  95% interval: How far a score could move with another test set of the same kind and size.
  Cross-validation (CV): The training set is cut into folds, and each is held out in turn. The score is the mean over the folds. Where the folds are a study's test set, their predictions are scored together.
  Pooled: One score over all the held-out sets together. The main score is the mean of their separate scores.
  Slice: The test examples that share a value in some column, such as a genre or a language. No model is trained again for a slice.
  Duplicates: A scored example has a duplicate if the training set holds the same input or nearly the same text, such as a retweet. "Without duplicates" is the score on the other test examples.
  Support, missed, false alarm: A label's support is its number of positives in the test set. A miss is a positive that the model did not find. A false alarm is a negative that it flagged.
  Hamming loss: The share of all yes/no decisions that are wrong. Lower is better.

# A model's sentence is its estimator's, then its features'.
estimators:
  majority: Always gives the training set's commonest answer
  bernoulli-nb: Bernoulli naive Bayes
  multinomial-nb: Multinomial naive Bayes
  gaussian-nb: Gaussian naive Bayes
  authors-nb: Naive Bayes, with the prior added once for each token and ties sent to yes,
  svc: A support vector classifier (SVC) with an RBF kernel
  nystroem-svc: A support vector classifier with an approximate RBF kernel
  linear-svc: A linear support vector classifier
  lr: Logistic regression
  tuned: The weighted mean of two logistic regressions, one on TF-IDF of words and pieces of words and one on which words are there. The weight and the threshold are chosen on held-out rows, never on the test set
  new-event: A linear model on words and pieces of words, built for events that it has not seen
  new-event-best: A model with pretrained weights, built for events that it has not seen
  multilingual: A linear model on words and on a pretrained encoder's vectors, built for many languages
  codebook: Goes by a codebook's descriptions and words, and learns nothing from the training set
features:
  tfidf: on TF-IDF
  counts: on word counts
  frozen: on frozen features
