about: HumAID, which you supply, on its own parts and on later events.
include: [_new_event]

datasets:
  humaid:
    reader: humaid
    path: inputs/humaid
    about: >-
      HumAID, English tweets from 19 disasters of 2016 to 2019, labelled by crowd workers for the Qatar
      Computing Research Institute. You supply it: unpack its two sets of events into inputs/humaid.
    licence: For research only.
    citation: Alam, Qazi, Imran and Ofli 2021, HumAID.

studies:
  humaid-official:
    dataset: humaid
    task: multiclass
    protocol: {kind: official}
  humaid-later-events:
    dataset: humaid
    task: multiclass
    headline: macro_f1
    merge:
      class_label: {missing_or_found_people: injured_or_dead_people}
    # Of all 19 events, 12 train, 3 validate and 4 test.
    protocol: {kind: later-groups, order: id, validation: 0.2, test: 0.2}

runs:
  humaid-official-majority: {study: humaid-official, model: majority}
  humaid-official-multinomial-nb: {study: humaid-official, model: multinomial-nb}
  humaid-official-linear-svc: {study: humaid-official, model: linear-svc}
  humaid-official-lr: {study: humaid-official, model: lr}
  humaid-official-tuned: {study: humaid-official, model: tuned}
  humaid-official-new-event: {study: humaid-official, model: new-event}

  humaid-later-events-majority: {study: humaid-later-events, model: majority}
  humaid-later-events-multinomial-nb: {study: humaid-later-events, model: multinomial-nb}
  humaid-later-events-linear-svc: {study: humaid-later-events, model: linear-svc}
  humaid-later-events-lr: {study: humaid-later-events, model: lr}
  humaid-later-events-tuned: {study: humaid-later-events, model: tuned}
  humaid-later-events-new-event: {study: humaid-later-events, model: new-event}
