about: Disasters that a model has never seen. It trains on CrisisLex's earlier events, and is tested on later ones.
include: [_crisislex, _new_event, _multilingual, _new_event_best, _replays]

studies:
  crisislex-later-events:
    dataset: crisislex
    task: multiclass
    targets: [Information Type]
    headline: macro_f1
    deduplicate: retweets
    # Tweet ids grow with time, and one event's published start day is wrong.
    protocol: {kind: later-groups, order: id, validation_groups: 5, test_groups: 6}

runs:
  crisislex-later-events-majority: {study: crisislex-later-events, model: majority}
  crisislex-later-events-multinomial-nb: {study: crisislex-later-events, model: multinomial-nb}
  crisislex-later-events-svc: {study: crisislex-later-events, model: svc}
  crisislex-later-events-linear-svc: {study: crisislex-later-events, model: linear-svc}
  crisislex-later-events-lr: {study: crisislex-later-events, model: lr}
  crisislex-later-events-tuned: {study: crisislex-later-events, model: tuned}
  crisislex-later-events-new-event: {study: crisislex-later-events, model: new-event}
  crisislex-later-events-multilingual: {study: crisislex-later-events, model: multilingual}
