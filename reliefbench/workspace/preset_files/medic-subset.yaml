about: 1,186 of MEDIC's images through the baselines of `medic`, from MEDIC-subset.tar.gz in a mirror.
include: [_pixels, _dinov2]

downloads:
  medic-subset:
    files: {MEDIC-subset.tar.gz: 9bd6868fda63dd9a1ded3063c66e4b1fb5760d43ab311ed92def2a127c8c83bb}
    unpack: medic
    gigabytes: 0.06

datasets:
  medic-subset:
    reader: medic
    path: data/raw/medic-subset
    unreadable_images: stop
    about: Images from MEDIC's dev and test parts, with their annotators' labels, split again. Its scores say nothing of the paper's.
    licence: CC BY-NC-SA 4.0.
    citation: 'Alam et al. 2021, "MEDIC: A Multi-Task Learning Dataset for Disaster Image Classification", arXiv:2108.12828.'

studies:
  medic-subset:
    dataset: medic-subset
    task: multiclass
    protocol: {kind: official}
  medic-subset-multilabel:
    # Its 16 labels are derived from the classes of the four tasks. They are not the paper's annotations.
    dataset: medic-subset
    task: multilabel
    protocol: {kind: official}

features:
  medic-subset-pixels: {dataset: medic-subset, encoder: pixels}
  medic-subset-dinov2: {dataset: medic-subset, encoder: dinov2}

runs:
  medic-subset-majority: {study: medic-subset, model: majority}
  medic-subset-multilabel-majority: {study: medic-subset-multilabel, model: majority}

probes:
  medic-subset-pixels-svc: {study: medic-subset, model: pixels-svc, features: medic-subset-pixels}
  medic-subset-pixels-nb: {study: medic-subset, model: pixels-nb, features: medic-subset-pixels}
  medic-subset-pixels-lr: {study: medic-subset, model: pixels-lr, features: medic-subset-pixels}
  medic-subset-dinov2-svc: {study: medic-subset, model: dinov2-svc, features: medic-subset-dinov2}
  medic-subset-dinov2-nb: {study: medic-subset, model: dinov2-nb, features: medic-subset-dinov2}
  medic-subset-dinov2-lr: {study: medic-subset, model: dinov2-lr, features: medic-subset-dinov2}
  medic-subset-multilabel-dinov2-lr: {study: medic-subset-multilabel, model: dinov2-lr, features: medic-subset-dinov2}
