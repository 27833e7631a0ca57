about: The radiology paper's protocol and its models but BioBERT, on your own table of reports.
include: [_reports]

datasets:
  head-ct:
    reader: table
    path: inputs/head-ct.csv
    columns: {text: report}
    about: >-
      Head CT reports, which you supply: a CSV file with a row for each report, its text in a column
      named "report", and 13 more columns, one for each finding, that hold 0 or 1. A column named
      "id" is optional. Git ignores the file.
    licence: Private.

studies:
  head-ct:
    dataset: head-ct
    task: multilabel
    headline: weighted_f1
    protocol: {kind: holdout, test: 0.2, validation: 0.1, together: text, seed: 42}

runs:
  head-ct-majority: {study: head-ct, model: majority}
  head-ct-lr: {study: head-ct, model: lr, settings: {features: {kind: counts}}}

finetunes:
  head-ct-lstm: {study: head-ct, model: lstm}
  head-ct-bert: {study: head-ct, model: bert}
  head-ct-bert-random: {study: head-ct, model: bert-random}
