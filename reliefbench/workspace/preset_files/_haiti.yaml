datasets:
  mdrm-sent:
    reader: mdrm-sent
    path: data/raw/mdrm
    about: MDRM's translated text messages, as they were sent. Nearly all are from Haiti, and most are in Haitian Creole.
    licence: The author's 2021 release is CC BY 4.0. This is the earlier release.
    citation: Munro 2012, "Processing short message communications in low-resource languages".
  mdrm-translated:
    reader: mdrm-translated
    path: data/raw/mdrm
    about: MDRM's translated text messages, in English. Nearly all are from Haiti.
    licence: The author's 2021 release is CC BY 4.0. This is the earlier release.
    citation: Munro 2012, "Processing short message communications in low-resource languages".

studies:
  haiti-as-sent:
    dataset: mdrm-sent
    task: multilabel
    targets: [water, food, shelter]
    derive: {rescue: {any_of: [search_and_rescue]}, medical: {any_of: [medical_help]}}
    protocol: {kind: official}
  haiti-in-english:
    dataset: mdrm-translated
    task: multilabel
    targets: [water, food, shelter]
    derive: {rescue: {any_of: [search_and_rescue]}, medical: {any_of: [medical_help]}}
    protocol: {kind: official}

models:
  needs:
    estimator: {kind: codebook, codes: needs}

runs:
  haiti-as-sent-needs: {study: haiti-as-sent, model: needs}
  haiti-in-english-needs: {study: haiti-in-english, model: needs}

replays:
  haiti-as-sent-needs: {run: haiti-as-sent-needs, study: haiti-as-sent, model: needs}
  haiti-in-english-needs: {run: haiti-in-english-needs, study: haiti-in-english, model: needs}
