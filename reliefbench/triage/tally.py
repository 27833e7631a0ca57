"""The counts and warnings with which `predict` ends."""

from collections import Counter
from pathlib import Path

import numpy as np

from reliefbench.errors import first_few, log
from reliefbench.metrics import score
from reliefbench.models.card import card_of, majority_score
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.codebook import codebook_model_of
from reliefbench.models.codebooks.entries import group_members
from reliefbench.models.codebooks.familiarity import FamiliarityCheck, floor_of
from reliefbench.models.encoders.catalogue import TEXT_ENCODER
from reliefbench.triage.answers import NOT_UNDERSTOOD, THREAT_TO_LIFE, Answers, Predictor
from reliefbench.triage.cutoffs import CutOff, short_names

_HOW_TO_TEACH = "label some of these messages with `reliefbench suggest` and `reliefbench adapt`"
_SCORED_ON = {
    "study": "the examples that were kept out of its training",
    "sheets": "the randomly drawn rows of your sheets",
}


class Tally:
    """Counts what a model says about an inbox, one batch after another."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self.rows = 0
        self.counts = np.zeros(len(predictor.columns), int)
        self.to_read = 0
        self.warned: Counter[str] = Counter()  # by the warning's column
        self.groups = {} if predictor.labels else group_members(code.groups for code in predictor.entries)
        self.group_counts: Counter[str] = Counter()
        self.familiarity = FamiliarityCheck(floor_of(predictor.model))

    def add(self, answers: Answers) -> None:
        """Count one batch."""
        self.rows += len(answers.table)
        flagged = answers.flagged[:, self.predictor.columns]
        self.counts += flagged.sum(axis=0)
        self.to_read += int(flagged.any(axis=1).sum())
        self.warned.update(answers.table.filter([THREAT_TO_LIFE, NOT_UNDERSTOOD]).sum().to_dict())
        for group, columns in self.groups.items():
            self.group_counts[group] += int(flagged[:, columns].any(axis=1).sum())
        self.familiarity.add(answers.familiarity)

    def warnings(self) -> list[str]:
        """The reasons not to trust these labels, each in a few plain sentences."""
        warnings = []
        if self.familiarity.language_may_differ:
            warnings.append(self._language_warning())
        if _no_better_than_majority(self.predictor.model):
            examples = _SCORED_ON[card_of(self.predictor.model).score_origin]
            warnings.append(
                f"on {examples}, this model scored no better than giving every "
                "message the most common answer (the majority class). Do not rely on its labels. "
                f"Use another, or {_HOW_TO_TEACH}."
            )
        return warnings

    def report(self, output: str | Path | None) -> None:
        """Log the warnings and a count for each label. `output` is the file that was written, if any."""
        for warning in self.warnings():
            log.warning("warning: %s", warning)
        summary = f"Labelled {self.rows:,} rows into {output}." if output else f"Labelled {self.rows:,} rows."
        if card_of(self.predictor.model).synthetic:
            summary += " The model was trained on synthetic data."
        log.info("%s", summary)
        names = short_names(self.predictor.model.task_)
        if self.predictor.recall is not None:
            self._report_recall(self.predictor.recall, names)
        for column, count in zip(self.predictor.columns, self.counts.tolist(), strict=True):
            line = f"{count:>9,}  {names[column]}"
            if column in self.predictor.cuts:
                line += f" ({self._evidence(self.predictor.cuts[column])})"
            log.info("%s", line)
        for group, count in sorted(self.group_counts.items()):
            log.info("%s  in the group %s", f"{count:>9,}", group)
        if self.predictor.entries:
            self._report_urgency()

    def _report_urgency(self) -> None:
        threats = self.warned[THREAT_TO_LIFE]
        log.info("%s  may tell of a threat to life (column %s)", f"{threats:>9,}", THREAT_TO_LIFE)
        if self.warned[NOT_UNDERSTOOD]:
            log.info(
                "%s  were not understood, so someone must read them (column %s)",
                f"{self.warned[NOT_UNDERSTOOD]:>9,}",
                NOT_UNDERSTOOD,
            )

    def _language_warning(self) -> str:
        model = self.predictor.model
        share = f"{self.familiarity.unfamiliar / self.familiarity.checked:.0%}"
        if self.familiarity.checked < self.rows:
            share = f"about {share}"
        if model.encoder_name == TEXT_ENCODER.name:
            sign = (
                f"{share} of the messages do not seem to be in one of the 50 languages whose meaning the "
                "model can read, and they have few words that it knows."
            )
        elif codebook_model_of(model):
            sign = "few of the messages have any word of the codebook."
        else:
            sign = f"{share} of the messages have far fewer words that the model knows than is usual for it."
        if codebook_model_of(model):
            return (
                f"{sign} Their language may differ from the codebook's, and then the model misses most of "
                "what you are looking for. Check the column of messages, add words in their language to the "
                f"codebook, or {_HOW_TO_TEACH}."
            )
        return (
            f"{sign} Their language may differ from the one that it learnt, so their labels are guesses and "
            f"the counts may be far out. Check the column of messages, or {_HOW_TO_TEACH}."
        )

    def _report_recall(self, recall: float, names: list[str]) -> None:
        predictor = self.predictor
        unpromised = [names[column] for column, cut in predictor.cuts.items() if not self._promises(cut)]
        summary = f"A recall of {recall:g} leaves {self.to_read:,} of them to read"
        if unpromised:
            summary = f"{self.to_read:,} of them are flagged"
        if predictor.model.task_.multiclass and len(predictor.columns) == len(names):
            summary += " for all classes together (--label names those that matter)"
        log.info("%s.", summary)
        if len(unpromised) < len(predictor.cuts):
            if card_of(predictor.model).held_out[0].events is None:
                condition = "if these messages are like the examples that set its cut-off"
            else:
                condition = "going by how much past events differed"
            log.info("A label reaches that recall about four times in five, %s.", condition)
        if unpromised:
            log.warning(
                "warning: reliefbench cannot promise to find %g%% of the messages for %s. Many may be among "
                "those that are not flagged.",
                100 * recall,
                first_few(unpromised),
            )

    def _promises(self, cut: CutOff) -> bool:
        return cut.promised and not self.familiarity.language_may_differ

    def _evidence(self, cut: CutOff) -> str:
        """What a cut-off rests on and, if that is too little, how many labels would help."""
        if cut.score is None:
            evidence = "the model's own answers, since no held-out example has this label"
        else:
            origins = " and ".join(f"{count:,} in {about}" for about, count in cut.examples.items())
            evidence = f"from score {cut.score:.4g} or the model's own answer, set by examples: {origins}"
        if self._promises(cut):
            return evidence
        evidence += "; cannot promise"
        if cut.more_examples:
            evidence += f": label {cut.more_examples:,} more of these"
        if cut.more_rows:
            evidence += f", which takes about {cut.more_rows:,} suggested rows"
        return evidence


def _no_better_than_majority(model: Classifier) -> bool:
    card = card_of(model)
    if card.score is not None and card.majority_score is not None:
        return card.score <= card.majority_score
    if not card.held_out or card.held_out[0].hand_picked or not card.metric:
        return False
    held_out = card.held_out[0]
    model_score = score(model.task_, held_out.codes, held_out.predicted(model), card.metric)
    return model_score <= majority_score(model.task_, held_out.codes, card.metric)
