# BibTeX fields, as far as we have read them in a source. Never complete one from memory.
# `readers` are those whose data the work describes, each with where that data comes from, if we know.
ponce-lopez2022:
  type: article
  fields:
    author: Ponce-López, Víctor and Spataru, Catalina
    title: Social media data analysis framework for disaster response
    journal: Discover Artificial Intelligence
    volume: 2
    pages: 10
    year: 2022
    doi: 10.1007/s44163-022-00026-4
alam2021medic:
  type: article
  readers:
    medic: https://github.com/firojalam/medic
  fields:
    author: Alam, Firoj and Alam, Tanvirul and Hasan, Md. Arid and Hasnat, Abul and Imran, Muhammad and Ofli, Ferda
    title: "MEDIC: A Multi-Task Learning Dataset for Disaster Image Classification"
    journal: Neural Computing and Applications
    volume: 35
    number: 3
    pages: 2609--2632
    year: 2023
    doi: 10.1007/s00521-022-07717-0
    eprint: "2108.12828"
ranti2020:
  fields:
    author: Ranti, Daniel and Hanss, Katie and Zhao, Shan and Arvind, Varun and Titano, Joseph and Costa, Anthony
      and Oermann, Eric
    title: The Utility of General Domain Transfer Learning for Medical Language Tasks
    year: 2020
    eprint: "2002.06670"
seeberger2025:
  fields:
    author: Seeberger, Philipp and Freisinger, Steffen and Bocklet, Tobias and Riedhammer, Korbinian
    title: "Generalizing to Unseen Disaster Events: A Causal View"
    year: 2025
    eprint: "2511.10120"
munro2012:
  type: phdthesis
  readers:
    mdrm: &disaster-data https://github.com/IslandsLab/NLP-Disaster
    mdrm-2021:
    mdrm-udacity:
  fields:
    author: Munro, Robert
    title: Processing short message communications in low-resource languages
    school: Stanford University
    year: 2012
    url: https://purl.stanford.edu/cg721hb0673
figure-eight:
  readers:
    tweets: *disaster-data
  fields:
    author: "{Figure Eight}"
    title: Disasters on social media
    howpublished: Dataset
    url: https://data.world/crowdflower/disasters-on-social-media
stevens2016:
  readers:
    floods: *disaster-data
  fields:
    author: Stevens, A. J. and Clarke, D. and Nicholls, R. J.
    title: "Trends in reported flooding in the UK: 1884-2013"
    year: 2016
    url: https://tyndall.ac.uk/publications/trends-reported-flooding-uk-1884-2013
open-i:
  type: article
  readers:
    openi: https://openi.nlm.nih.gov/imgs/collections/NLMCXR_reports.tgz
  fields:
    author: Demner-Fushman, Dina and Kohli, Marc D. and Rosenman, Marc B. and Shooshan, Sonya E.
      and Rodriguez, Laritza and Antani, Sameer and Thoma, George R. and McDonald, Clement J.
    title: Preparing a collection of radiology examinations for distribution and retrieval
    journal: Journal of the American Medical Informatics Association
    volume: 23
    number: 2
    pages: 304--310
    year: 2016
    doi: 10.1093/jamia/ocv080
olteanu2015:
  type: inproceedings
  readers:
    crisislex: https://github.com/sajao/CrisisLex
  fields:
    author: Olteanu, Alexandra and Vieweg, Sarah and Castillo, Carlos
    title: "What to Expect When the Unexpected Happens: Social Media Communications Across Crises"
    booktitle: Proceedings of the 18th ACM Conference on Computer Supported Cooperative Work & Social Computing
    pages: 994--1009
    publisher: ACM
    year: 2015
    doi: 10.1145/2675133.2675242
alam2021humaid:
  type: article
  readers:
    humaid: https://crisisnlp.qcri.org/data/humaid/HumAID_data_events_set1_47K.tar.gz
  fields:
    author: Alam, Firoj and Qazi, Umair and Imran, Muhammad and Ofli, Ferda
    title: "HumAID: Human-Annotated Disaster Incidents Data from Twitter with Deep Learning Benchmarks"
    journal: Proceedings of the International AAAI Conference on Web and Social Media
    volume: 15
    number: 1
    pages: 933--942
    year: 2021
    doi: 10.1609/icwsm.v15i1.18116
suwaileh2023:
  type: inproceedings
  readers:
    idrisi: https://github.com/rsuwaileh/IDRISI
  fields:
    author: Suwaileh, Reem and Imran, Muhammad and Elsayed, Tamer
    title: "IDRISI-RA: The First Arabic Location Mention Recognition Dataset of Disaster Tweets"
    booktitle: "Proceedings of the 61st Annual Meeting of the Association for Computational Linguistics
      (Volume 1: Long Papers)"
    pages: 16298--16317
    year: 2023
    doi: 10.18653/v1/2023.acl-long.901
