models:
  crisislex-codebook:
    # A language model wrote these descriptions, and they were chosen on the training events.
    estimator:
      kind: codebook
      codes:
        Affected individuals: {description: "Deaths, injuries, missing or displaced people."}
        Caution and advice: {description: "Warning issued: be careful, and follow this safety advice."}
        Donations and volunteering: {description: "Donations, volunteering, relief goods and help."}
        Infrastructure and utilities: {description: "Homes and buildings are destroyed, roads are closed and the power is out."}
        Not applicable: {description: "Haha, just a joke or some chatter about something else."}
        Other Useful Information: {description: "News about the disaster, such as its size, place or cause, and photos or videos of it."}
        Sympathy and support: {description: "My thoughts and prayers go out to everyone affected. So sad."}

runs:
  crisislex-later-events-codebook: {study: crisislex-later-events, model: crisislex-codebook}

replays:
  crisislex-later-events-new-event:
    {run: crisislex-later-events-new-event, study: crisislex-later-events, model: new-event, seeds: 3, training_seeds: 1}
  crisislex-later-events-multilingual:
    {run: crisislex-later-events-multilingual, study: crisislex-later-events, model: multilingual, seeds: 3, training_seeds: 0}
  crisislex-later-events-codebook:
    {run: crisislex-later-events-codebook, study: crisislex-later-events, model: crisislex-codebook, seeds: 5}
