about: All of MEDIC (a download of 10.9 GB), with baselines on colours and on frozen DINOv2 features.
include: [_pixels, _dinov2]

downloads:
  medic:
    # No checksum is published, so the dataset's `expect` checks the content.
    files: {MEDIC.tar.gz: null}
    urls:
      - https://crisisnlp.qcri.org/data/medic
      - https://crisisnlp.qcri.org/data/MEDIC
    unpack: medic
    gigabytes: 10.9
    # If you have MEDIC already: its archive, an unpacked folder, or the folder of its Parquet files.
    local: null

datasets:
  medic:
    reader: medic
    path: data/raw/medic
    # One JPEG of the dev part is cut short. If too little of it is left, it is named, counted and left out.
    unreadable_images: skip
    about: Disaster images, labelled for four tasks by the annotators of the Qatar Computing Research Institute.
    licence: CC BY-NC-SA 4.0.
    citation: 'Alam et al. 2021, "MEDIC: A Multi-Task Learning Dataset for Disaster Image Classification", arXiv:2108.12828.'
    expect:
      sizes: {train: 49353, validation: 6157, test: 15688}
      classes:
        validation:
          disaster_types: {earthquake: 1004, fire: 262, flood: 587, hurricane: 651, landslide: 168,
                           not_disaster: 3141, other_disaster: 344}
          informative: {informative: 3478, not_informative: 2679}
          humanitarian: {affected_injured_or_dead_people: 274, infrastructure_and_utility_damage: 2440,
                         not_humanitarian: 3099, rescue_volunteering_or_donation_effort: 344}
          damage_severity: {little_or_none: 3613, mild: 698, severe: 1846}
        test:
          disaster_types: {earthquake: 1795, fire: 690, flood: 1315, hurricane: 1518, landslide: 331,
                           not_disaster: 8885, other_disaster: 1154}
          informative: {informative: 7206, not_informative: 8482}
          humanitarian: {affected_injured_or_dead_people: 639, infrastructure_and_utility_damage: 5224,
                         not_humanitarian: 9145, rescue_volunteering_or_donation_effort: 680}
          damage_severity: {little_or_none: 10252, mild: 1527, severe: 3909}

studies:
  medic-full:
    dataset: medic
    task: multiclass
    protocol: {kind: official}
  medic-full-multilabel:
    # Its 16 labels are derived from the classes of the four tasks. They are not the paper's annotations.
    dataset: medic
    task: multilabel
    protocol: {kind: official}

features:
  medic-pixels: {dataset: medic, encoder: pixels}
  medic-dinov2: {dataset: medic, encoder: dinov2}

runs:
  medic-full-majority: {study: medic-full, model: majority}
  medic-full-multilabel-majority: {study: medic-full-multilabel, model: majority}

probes:
  medic-full-pixels-svc: {study: medic-full, model: pixels-svc, features: medic-pixels}
  medic-full-pixels-nb: {study: medic-full, model: pixels-nb, features: medic-pixels}
  medic-full-pixels-lr: {study: medic-full, model: pixels-lr, features: medic-pixels}
  medic-full-dinov2-svc: {study: medic-full, model: dinov2-svc, features: medic-dinov2}
  medic-full-dinov2-nb: {study: medic-full, model: dinov2-nb, features: medic-dinov2}
  medic-full-dinov2-lr: {study: medic-full, model: dinov2-lr, features: medic-dinov2}
  medic-full-multilabel-dinov2-lr: {study: medic-full-multilabel, model: dinov2-lr, features: medic-dinov2}
