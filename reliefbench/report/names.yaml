# The names that readers see. Any other name is made from its key, by `plain_name` in names.py.

# Words whose spelling is more than a capital letter.
words: {arabic: Arabic, auc: AUC, bert: BERT, biobert: BioBERT, bow: bag-of-words, crisislex: CrisisLex, ct: CT, cv: CV,
        dinov2: DINOv2, distilbert: DistilBERT, english: English, f1: F1, gpt: GPT, humaid: HumAID, idrisi: IDRISI, knn: k-NN, l12: L12, llm: LLM,
        lr: LR, lstm: LSTM, mdrm: MDRM, medic: MEDIC, minilm: MiniLM, mlp: MLP, nb: NB, openi: Open-i,
        resnet50: ResNet-50, roberta: RoBERTa, roc: ROC, sms: SMS, svc: SVC, svm: SVM, tfidf: TF-IDF}

# A model has this name only while its estimator is of this kind.
models:
  majority: {kind: majority, name: Majority baseline}
  lr: {kind: lr, name: Logistic regression}
  tuned: {kind: tuned, name: Tuned logistic regression}
  new-event: {kind: new-event, name: New-event model}
  new-event-best: {kind: new-event-best, name: Pretrained new-event model}
  multilingual: {kind: multilingual, name: Multilingual model}
  needs: {kind: codebook, name: Codebook of needs}
  best: {kind: blend, name: Blend}

# A study has these words only while it follows its paper, as published.yaml defines that.
studies:
  mdrm-official:
    name: Messages, official split
    task: Which of 33 needs and topics does a message mention?
  mdrm-66-33:
    name: Messages, 66/33 split
    task: Which of 35 needs and topics does a message mention?
  mdrm-disaster:
    name: Disaster or not
    task: Is a message about a disaster?
  mdrm-medical:
    name: Medical or other aid
    task: Is a disaster message about aid?
  mdrm-humanitarian:
    name: Basic needs
    task: Is a disaster message about water, food, shelter or medical help?
  tweets-disaster:
    name: Disaster tweets
    task: Is a tweet about a real disaster?
  floods-severity:
    name: Flood severity
    task: Was a UK flood severe, going by its description?
  openi-findings:
    name: Chest X-ray reports
    task: Which findings does a radiology report describe?
  head-ct:
    name: Head CT reports
    task: Which findings does a radiology report describe?
  medic-full:
    name: Disaster images
    task: What disaster, humanitarian need and damage does an image show, and is it informative?
  medic-subset:
    name: MEDIC images (a subset)
    task: What disaster, humanitarian need and damage does an image show, and is it informative?
    caveat: A subset of MEDIC, split again, so its score cannot be compared with the paper's. It is the mean over the four tasks. The preset medic-subset builds it.
  crisislex-later-events:
    name: CrisisLex, unseen events
    task: What kind of information does a tweet from a new disaster give?
  humaid-later-events:
    name: HumAID, unseen events
    task: What kind of information does a tweet from a new disaster give?
  humaid-official:
    name: HumAID, official split
    task: What kind of information does a disaster tweet give?
