about: BioBERT on the Open-i reports. Apart from `deep`, so that a refused download costs no other run.
include: [_biobert]

finetunes:
  openi-findings-biobert: {study: openi-findings, model: biobert}
