# The method, top to bottom. params.yaml says what runs: each stage loops over one of its sections.
# A stage's `deps` are its inputs, then the code that it imports.
stages:
  check:
    desc: Refuse a params.yaml that cannot work, and clear away what it no longer owns.
    cmd: python -m stages.check
    params: [downloads, datasets, transfers, studies, features, runs, probes, finetunes, blends, externals, curves]
    deps: [stages/__init__.py, stages/check.py, reliefbench/frame, reliefbench/pruning.py,
           reliefbench/studies, reliefbench/learning, reliefbench/features, reliefbench/models,
           reliefbench/metrics.py, reliefbench/neural/recipes.py]
    outs:
      - data/check/passed: {persist: true}
      - data/check/owned.json: {persist: true}

  download:
    foreach: ${downloads}
    do:
      desc: Get a dataset's files, and hold them to their checksums.
      cmd: python -m stages.download ${key}
      params: ["downloads.${key}"]
      deps: [data/check/passed,
             stages/__init__.py, stages/download.py, reliefbench/frame, reliefbench/downloads]
      outs:
        - data/raw/${key}: {persist: true}

  prepare:
    foreach: ${datasets}
    do:
      desc: Read the source files into one table.
      cmd: python -m stages.prepare ${key}
      params: ["datasets.${key}"]
      deps: [data/check/passed, "${item.path}",
             stages/__init__.py, stages/prepare.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/datasets, reliefbench/tables, reliefbench/images.py]
      outs: ["data/prepared/${key}.parquet"]

  transfer:
    foreach: ${transfers}
    do:
      desc: Join a dataset to train on and a dataset to test on.
      cmd: python -m stages.transfer ${key}
      params: ["transfers.${key}"]
      deps: ["data/prepared/${item.train}.parquet", "data/prepared/${item.test}.parquet",
             stages/__init__.py, stages/transfer.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/datasets]
      outs: ["data/prepared/${key}.parquet"]

  split:
    foreach: ${studies}
    do:
      desc: Choose a study's examples and targets, and assign them to parts.
      cmd: python -m stages.split ${key}
      params: ["studies.${key}"]
      deps: ["data/prepared/${item.dataset}.parquet",
             stages/__init__.py, stages/split.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/datasets]
      outs: ["data/studies/${key}/examples.parquet", "data/studies/${key}/splits.parquet"]

  audit:
    foreach: ${studies}
    do:
      desc: Count the labels of each part, and find twins across parts.
      cmd: python -m stages.audit ${key}
      deps: ["data/studies/${key}",
             stages/__init__.py, stages/audit.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/audit.py]
      outs: ["data/audits/${key}.parquet"]

  train:
    foreach: ${runs}
    do:
      desc: Fit a model on each partition, and predict the scored parts.
      cmd: python -m stages.train ${key}
      params: ["runs.${key}", "models.${item.model}"]
      deps: ["data/studies/${item.study}", requirements.txt,
             stages/__init__.py, stages/train.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/learning, reliefbench/features, reliefbench/models, reliefbench/metrics.py]
      outs: &run
        - models/${item.study}/${item.model}.zip
        - data/predictions/${item.study}/${item.model}.parquet
        - data/scores/${item.study}/${item.model}.parquet

  features:
    foreach: ${features}
    do:
      desc: Encode each text or image of a dataset.
      cmd: python -m stages.features ${key}
      params: ["features.${key}", "encoders.${item.encoder}"]
      deps: ["data/prepared/${item.dataset}.parquet", requirements.txt, requirements-extras.txt,
             stages/__init__.py, stages/features.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/datasets, reliefbench/encoding, reliefbench/neural, reliefbench/images.py]
      outs: ["data/features/${key}.parquet"]

  probe:
    foreach: ${probes}
    do:
      desc: Fit an estimator on frozen features.
      cmd: python -m stages.probe ${key}
      params: ["probes.${key}", "models.${item.model}"]
      deps: ["data/studies/${item.study}", "data/features/${item.features}.parquet", requirements.txt,
             stages/__init__.py, stages/probe.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/learning, reliefbench/features, reliefbench/models, reliefbench/metrics.py,
             reliefbench/encoding, reliefbench/images.py]
      outs: *run

  finetune:
    foreach: ${finetunes}
    do:
      desc: Train a network end to end.
      cmd: python -m stages.finetune ${key}
      params: ["finetunes.${key}", "models.${item.model}"]
      deps: ["data/studies/${item.study}", requirements.txt, requirements-extras.txt,
             stages/__init__.py, stages/finetune.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/learning, reliefbench/neural, reliefbench/metrics.py, reliefbench/images.py]
      outs: *run
      plots:
        - reports/loss/${item.study}/${item.model}.json: {template: stages/plots/loss.json, x: step, y: loss}

  blend:
    foreach: ${blends}
    do:
      desc: Average the probabilities of two trained models.
      cmd: python -m stages.blend ${key}
      params: ["blends.${key}", "models.${item.model}"]
      deps: ["data/studies/${item.study}",
             "models/${item.study}/${item.first}.zip", "data/scores/${item.study}/${item.first}.parquet",
             "models/${item.study}/${item.second}.zip", "data/scores/${item.study}/${item.second}.parquet",
             stages/__init__.py, stages/blend.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/learning, reliefbench/metrics.py]
      outs: *run

  external:
    foreach: ${externals}
    do:
      desc: Take in predictions that were made elsewhere.
      cmd: python -m stages.external ${key}
      params: ["externals.${key}"]
      deps: ["data/studies/${item.study}", "${item.file}",
             stages/__init__.py, stages/external.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/external.py, reliefbench/tables]
      outs:
        - data/predictions/${item.study}/${item.model}.parquet
        - data/scores/${item.study}/${item.model}.parquet

  curve:
    foreach: ${curves}
    do:
      desc: Score a run again on growing shares of its training part.
      cmd: python -m stages.curve ${key}
      params: ["curves.${key}", "runs.${item.run}", "models.${item.model}"]
      deps: ["data/studies/${item.study}", requirements.txt,
             stages/__init__.py, stages/curve.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/learning, reliefbench/features, reliefbench/models, reliefbench/metrics.py,
             reliefbench/curves.py]
      plots:
        - data/summaries/curves/${key}.json: {template: stages/plots/curve.json, x: size, y: score}

  evaluate:
    foreach: ${studies}
    do:
      desc: Score every run of a study.
      cmd: python -m stages.evaluate ${key}
      deps: ["data/studies/${key}", "data/audits/${key}.parquet", "data/predictions/${key}", "data/scores/${key}",
             stages/__init__.py, stages/evaluate.py, schemas, reliefbench/frame, reliefbench/studies,
             reliefbench/evaluation, reliefbench/metrics.py]
      outs: ["data/summaries/${key}.json"]
      metrics:
        - metrics/${key}: {cache: false}
      plots:
        - reports/plots/${key}/labels.json: {template: stages/plots/dots.json, x: f1, y: label}
        - reports/plots/${key}/precision_recall.json: {template: stages/plots/lines.json, x: recall, y: precision}
        - reports/plots/${key}/confusion.json: {template: stages/plots/confusion.json, x: predicted, y: actual}
        - reports/plots/${key}/held_out.json: {template: stages/plots/dots.json, x: score, y: held_out}

  report:
    desc: Write the report and its tables.
    cmd: python -m stages.report
    params: [downloads, datasets, transfers, studies]
    deps: [data/check/owned.json, data/summaries, requirements.txt,
           stages/__init__.py, stages/report.py, reliefbench/frame, reliefbench/report, reliefbench/tables]
    outs: [reports/index.html, reports/tables]
