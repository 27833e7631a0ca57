about: Other languages. Models of CrisisLex are tested on Arabic tweets, and the codebook needs on messages from Haiti.
include: [_crisislex, _new_event, _multilingual, _haiti]

downloads:
  idrisi-ar:
    files:
      beirut_explosion_2020/dev.jsonl: 84f0dbd4f5faf9cb3d1e564693f79164a2bbe21c71085d268d9b8c097981409e
      beirut_explosion_2020/train.jsonl: 45ea0420652442325ea917f43229c6f5a9e8f843e0df086ce82e05d405540269
      cairo_bombing_2019/dev.jsonl: 4ce2205625713a4b348e7942274dd1d1b45c566a7ec6a41169985b2193275133
      cairo_bombing_2019/train.jsonl: 56126a614e242d79cba275d8ce92b71977e7da19e2dad0d3564f820005475f6c
      dragon_storms_2020/dev.jsonl: 25856bceb649423a2347b8bc3d307c9a18ac27a30cb768b1b40a45b52874387c
      dragon_storms_2020/train.jsonl: 4022dcd7eba2b42369cfa6f260bfa0737503ced12495d5897810903d7804c34a
      hafr_albatin_floods_2019/dev.jsonl: 6d996ddf2a4a081841fbef345cc184f0d4b2014cc7ad35ba843ccb64f1c61819
      hafr_albatin_floods_2019/train.jsonl: 855b4ee4de5e6cab1128f94be31774ae61e450db6645cb6e7a40372ed4036197
      jordan_floods_2018/dev.jsonl: 3b4e227d1348242436b926ac7a8e11285f653aeb59433d5d20bbbbaca80f8d8a
      jordan_floods_2018/train.jsonl: fa61bf81cb694294ea0673a87177378101c7555e02d9c0e31a194dc662f46dda
      kuwait_floods_2018/dev.jsonl: 7977cf9ae7bfc3299d5cd7c58bc98b9975802490d96b040470bda0c40b443c83
      kuwait_floods_2018/train.jsonl: 79e9a1a7d603963a7d15e31f989218972dffaa745fc00c5fb43c51ebda801eb9
    urls:
      - https://raw.githubusercontent.com/rsuwaileh/IDRISI/3dfd62d867b23b7143999ffb29fe137d6ca5989b/LMR/data/AR/gold-random-json

datasets:
  idrisi-ar:
    reader: idrisi
    path: data/raw/idrisi-ar
    about: IDRISI's Arabic tweets from six disasters of 2018 to 2020, with the classes that the labellers of the Kawarith corpus gave them.
    licence: CC BY 4.0.
    citation: 'Suwaileh, Imran and Elsayed 2023, "IDRISI-RA: The First Arabic Location Mention Recognition Dataset of Disaster Tweets".'

transfers:
  crisislex-to-idrisi-ar: {train: crisislex, test: idrisi-ar}

studies:
  crisislex-to-arabic:
    # Every Arabic tweet is in the test set, so no model can choose anything on one.
    dataset: crisislex-to-idrisi-ar
    task: multiclass
    headline: macro_f1
    keep:
      Information Type: [Affected individuals, Caution and advice, Infrastructure and utilities]
    deduplicate: retweets
    protocol: {kind: official}

runs:
  crisislex-to-arabic-majority: {study: crisislex-to-arabic, model: majority}
  crisislex-to-arabic-linear-svc: {study: crisislex-to-arabic, model: linear-svc}
  crisislex-to-arabic-new-event: {study: crisislex-to-arabic, model: new-event}
  crisislex-to-arabic-multilingual: {study: crisislex-to-arabic, model: multilingual}
