about: The MEDIC paper's fine-tuned networks on all of MEDIC. Days on a CPU.
include: [medic-resnet, _backbones]

finetunes:
  medic-full-resnet50-multitask: {study: medic-full, model: resnet50-multitask}
  medic-full-resnet50-single: {study: medic-full, model: resnet50-single}
  medic-full-resnet50-multilabel: {study: medic-full-multilabel, model: resnet50-multilabel}
