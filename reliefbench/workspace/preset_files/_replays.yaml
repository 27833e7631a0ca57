replays:
  crisislex-later-events-new-event: {run: crisislex-later-events-new-event, study: crisislex-later-events, model: new-event}
