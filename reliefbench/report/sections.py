"""A study's section of the report: its tables and its plots."""

from dataclasses import dataclass
from typing import Any

from reliefbench.report import detail_tables, matrices, plots, score_tables
from reliefbench.report.charts import Plot
from reliefbench.report.curves import curves_of
from reliefbench.report.formats import Table
from reliefbench.report.published import marks_table
from reliefbench.report.replays import replays_of
from reliefbench.report.scores import Scores
from reliefbench.report.slice_tables import slice_tables


@dataclass(frozen=True)
class StudySection:
    """`breakdowns` are the scores by target, event, slice and label. A table with no rows is not shown."""

    study: Scores
    ranking: Table
    against_best: Table
    marks: Table
    breakdowns: list[Table]
    gains: list[Table]
    calibration: Table
    splits: Table
    # Tables that repeat another, and so are written as files and left off the page.
    repeats: list[Table]
    main_plot: Plot
    heat_maps: list[Plot]
    other_plots: list[Plot]

    @property
    def tables(self) -> list[Table]:
        single = [self.ranking, self.against_best, self.marks, self.calibration, self.splits]
        return single + self.breakdowns + self.gains + self.repeats

    @property
    def plots(self) -> list[Plot]:
        return [self.main_plot, *self.heat_maps, *self.other_plots]


def study_section(
    study: Scores, curves: dict[str, list[dict[str, Any]]], replays: dict[str, dict[str, Any]]
) -> StudySection:
    """Gather a study's section. `curves` and `replays` are the whole workspace's, by name."""
    own_curves = curves_of(study, curves)
    own_replays = list(replays_of(study, replays))
    breakdowns = [score_tables.targets_table(study), score_tables.events_table(study)]
    breakdowns += [matrices.joint_matrix_table(study), *slice_tables(study)]
    repeats = matrices.matrix_tables(study)
    if detail_tables.holds_out_its_events(study):
        repeats.append(detail_tables.held_out_table(study))
    else:
        breakdowns.append(detail_tables.held_out_table(study))
    if study.settings.task == "binary":
        repeats.append(detail_tables.labels_table(study))
    else:
        breakdowns.append(detail_tables.labels_table(study))
    other_plots = [*plots.score_curves(study), *(curve.plot for curve in own_curves)]
    other_plots += [replay.plot for replay in own_replays]
    return StudySection(
        study=study,
        ranking=score_tables.ranking_table(study),
        against_best=score_tables.against_best_table(study),
        marks=marks_table(study),
        breakdowns=breakdowns,
        gains=[one.table for one in (*own_curves, *own_replays)],
        calibration=detail_tables.calibration_table(study),
        splits=detail_tables.splits_table(study),
        repeats=repeats,
        main_plot=plots.main_scores(study),
        heat_maps=matrices.heat_maps(study),
        other_plots=other_plots,
    )
