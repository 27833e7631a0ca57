about: All of `head-ct`, and BioBERT. Enable it once `head-ct` has run.
include: [head-ct, _biobert]

finetunes:
  head-ct-biobert: {study: head-ct, model: biobert}
