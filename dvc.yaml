# The method, top to bottom. params.yaml says what runs: each stage loops over one of its sections.
# A stage depends on its inputs and on its stamp, which holds its settings and stands for its code.
# No stage lists `params`, since DVC would read all of params.yaml again for each one that did.
# The outputs in .watched/ are links to further files that a stage reads: when those change, it runs again.
vars:
  - {downloads: {}, datasets: {}, transfers: {}, studies: {}, runs: {}, features: {}, probes: {},
     finetunes: {}, blends: {}, externals: {}, curves: {}, replays: {}, codebooks: {}}

stages:
  check:
    desc: Refuse a params.yaml that cannot work, clear away what it no longer holds, and stamp every stage.
    cmd: python -m stages.check
    deps: [params.yaml, requirements.txt, requirements-extras.txt, stages, schemas]
    outs:
      - data/stamps: {persist: true}
      - .watched/library: &link {persist: true, cache: false}
      - .watched/own: *link
      - .watched/files: *link
  download:
    foreach: ${downloads}
    do:
      desc: Get a dataset's files, and hold them to their checksums.
      cmd: python -m stages.download ${key}
      deps: ["data/stamps/download/${key}"]
      outs: [{"data/raw/${key}": {persist: true}}]
  prepare:
    foreach: ${datasets}
    do:
      desc: Read the source files into one table.
      cmd: python -m stages.prepare ${key}
      deps: ["${item.path}", "data/stamps/prepare/${key}"]
      outs: ["data/prepared/${key}.parquet", {".watched/images/${key}": *link}]
  transfer:
    foreach: ${transfers}
    do:
      desc: Join a dataset to train on and a dataset to test on.
      cmd: python -m stages.transfer ${key}
      deps: ["data/prepared/${item.train}.parquet", "data/prepared/${item.test}.parquet", "data/stamps/transfer/${key}"]
      outs: ["data/prepared/${key}.parquet"]
  split:
    foreach: ${studies}
    do:
      desc: Choose a study's examples and targets, and split them into training, validation and test sets.
      cmd: python -m stages.split ${key}
      deps: ["data/prepared/${item.dataset}.parquet", "data/stamps/split/${key}"]
      outs: ["data/studies/${key}/examples.parquet", "data/studies/${key}/splits.parquet", "data/slices/${key}.parquet"]
  audit:
    foreach: ${studies}
    do:
      desc: Count the labels of each split, and find near-duplicates across splits.
      cmd: python -m stages.audit ${key}
      deps: ["data/studies/${key}", "data/stamps/audit/${key}"]
      outs: ["data/audits/${key}.parquet"]
  train:
    foreach: ${runs}
    do:
      desc: Fit a model on each partition, and predict its validation and test sets.
      cmd: python -m stages.train ${key}
      deps: ["data/studies/${item.study}", "data/stamps/train/${key}"]
      outs: &run
        - models/${item.study}/${item.model}.zip
        - data/predictions/${item.study}/${item.model}.parquet
        - data/scores/${item.study}/${item.model}.parquet
  features:
    foreach: ${features}
    do:
      desc: Encode each text or image of a dataset.
      cmd: python -m stages.features ${key}
      deps: ["data/prepared/${item.dataset}.parquet", "data/stamps/features/${key}"]
      outs: ["data/features/${key}.parquet"]
  probe:
    foreach: ${probes}
    do:
      desc: Fit an estimator on frozen features.
      cmd: python -m stages.probe ${key}
      deps: ["data/studies/${item.study}", "data/features/${item.features}.parquet", "data/stamps/probe/${key}"]
      outs: *run
  finetune:
    foreach: ${finetunes}
    do:
      desc: Train a network end to end.
      cmd: python -m stages.finetune ${key}
      deps: ["data/studies/${item.study}", "data/stamps/finetune/${key}"]
      outs: *run
      plots: [{"reports/loss/${item.study}/${item.model}.json": {template: stages/plots/loss.json, x: step, y: loss}}]
  blend:
    foreach: ${blends}
    do:
      desc: Average the probabilities of two trained models.
      cmd: python -m stages.blend ${key}
      deps: ["data/studies/${item.study}", "data/stamps/blend/${key}",
             "models/${item.study}/${item.first}.zip", "data/scores/${item.study}/${item.first}.parquet",
             "models/${item.study}/${item.second}.zip", "data/scores/${item.study}/${item.second}.parquet"]
      outs: *run
  external:
    foreach: ${externals}
    do:
      desc: Take in predictions that were made elsewhere.
      cmd: python -m stages.external ${key}
      deps: ["data/studies/${item.study}", "${item.file}", "data/stamps/external/${key}"]
      outs: ["data/predictions/${item.study}/${item.model}.parquet", "data/scores/${item.study}/${item.model}.parquet"]
  curve:
    foreach: ${curves}
    do:
      desc: Score a run again on growing shares of its training set.
      cmd: python -m stages.curve ${key}
      deps: ["data/studies/${item.study}", "data/stamps/curve/${key}"]
      plots: [{"data/summaries/curves/${key}.json": {template: stages/plots/curve.json, x: size, y: score}}]
  replay:
    foreach: ${replays}
    do:
      desc: On each held-out event, label a few messages, adapt a run's model, and score the others.
      cmd: python -m stages.replay ${key}
      deps: ["data/studies/${item.study}", "models/${item.study}/${item.model}.zip", "data/stamps/replay/${key}"]
      outs: ["data/summaries/replays/${key}.json"]
  needs:
    foreach: ${codebooks}
    do:
      desc: Fit the weights of the built-in codebook.
      cmd: python -m stages.needs ${key}
      deps: ["data/prepared/${item.english}.parquet", "data/prepared/${item.sent}.parquet",
             "data/prepared/${item.tweets}.parquet", "data/stamps/needs/${key}"]
      outs: ["models/${key}.npz"]
  evidence:
    foreach: ${codebooks}
    do:
      desc: Score the shipped codebook beside its words as filters, and compare it with the rebuilt weights.
      cmd: python -m stages.evidence ${key}
      deps: ["data/prepared/${item.english}.parquet", "data/prepared/${item.sent}.parquet",
             "models/${key}.npz", "data/stamps/evidence/${key}"]
      outs: ["reports/evidence/${key}.json"]
  evaluate:
    foreach: ${studies}
    do:
      desc: Score every run of a study.
      cmd: python -m stages.evaluate ${key}
      deps: ["data/studies/${key}", "data/audits/${key}.parquet", "data/predictions/${key}", "data/scores/${key}",
             "data/slices/${key}.parquet", "data/stamps/evaluate/${key}"]
      outs: ["data/summaries/${key}.json", {"metrics/${key}.details.json": {cache: false}}]
      metrics: [{"metrics/${key}": {cache: false}}]
      plots:
        - reports/plots/${key}/labels.json: {template: stages/plots/dots.json, x: f1, y: label}
        - reports/plots/${key}/precision_recall.json: {template: stages/plots/lines.json, x: recall, y: precision}
        - reports/plots/${key}/confusion.json: {template: stages/plots/confusion.json, x: predicted, y: actual}
        - reports/plots/${key}/held_out.json: {template: stages/plots/dots.json, x: score, y: held_out}
  report:
    desc: Write the report, with its tables, its figures and the pages that quote messages.
    cmd: python -m stages.report
    deps: [data/summaries, data/stamps/report]
    outs: [reports/index.html, reports/tables, reports/figures, reports/quotations]
