# BibTeX fields, as far as we have read them in a source. Never complete one from memory.
# `readers` are those whose data the work describes, each with where that data comes from, if we know.
ponce-lopez2022:
  type: article
  fields:
    author: Ponce-López and Spataru
    title: Social media data analysis framework for disaster response
    journal: Discover Artificial Intelligence
    volume: 2
    pages: 10
    year: 2022
    doi: 10.1007/s44163-022-00026-4
alam2021medic:
  readers:
    medic: https://github.com/firojalam/medic
  fields:
    author: Alam and others
    title: "MEDIC: A Multi-Task Learning Dataset for Disaster Image Classification"
    year: 2021
    eprint: "2108.12828"
ranti2020:
  fields:
    author: Ranti and others
    title: The Utility of General Domain Transfer Learning for Medical Language Tasks
    year: 2020
    eprint: "2002.06670"
seeberger2025:
  fields: {author: Seeberger and others, year: 2025, eprint: "2511.10120"}
munro2012:
  readers:
    mdrm: &disaster-data https://github.com/IslandsLab/NLP-Disaster
    mdrm-2021:
    mdrm-udacity:
  fields:
    author: Munro, Robert
    title: Processing short message communications in low-resource languages
    year: 2012
figure-eight:
  readers:
    tweets: *disaster-data
  fields: {author: "{Figure Eight}", title: Disasters on social media}
stevens2016:
  readers:
    floods: *disaster-data
  fields: {author: Stevens and Clarke and Nicholls, year: 2016, note: The UnifiedCEHMET table of UK floods}
open-i:
  readers:
    openi: &open-i https://openi.nlm.nih.gov/imgs/collections/NLMCXR_reports.tgz
  fields:
    author: "{Indiana University} and {US National Library of Medicine}"
    note: Open-i chest X-ray reports
    url: *open-i
olteanu2015:
  readers:
    crisislex: https://github.com/sajao/CrisisLex
  fields:
    author: Olteanu and Vieweg and Castillo
    title: What to Expect When the Unexpected Happens
    year: 2015
alam2021humaid:
  readers:
    humaid: https://crisisnlp.qcri.org/data/humaid/HumAID_data_events_set1_47K.tar.gz
  fields: {author: Alam and Qazi and Imran and Ofli, year: 2021, note: The HumAID dataset}
