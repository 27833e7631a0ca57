"""The tables of the README, made from the metric files alone."""

import re
from collections.abc import Sequence
from pathlib import Path

from reliefbench.config.params import Params
from reliefbench.errors import ReliefbenchError
from reliefbench.report.formats import Table, as_markdown
from reliefbench.report.published import Metrics, published_table
from reliefbench.store.files import read_json
from reliefbench.store.paths import metrics as metric_file

README = Path("README.md")
_SHOWN = ("majority", "svc", "linear-svc", "lr", "tuned")
_BLOCK = re.compile(r"(?<=<!-- results -->\n).*?(?=<!-- /results -->)", re.DOTALL)


def built_metrics(params: Params) -> Metrics:
    files = {(run.study, run.model): metric_file(run.study, run.model) for _, _, run in params.all_runs()}
    return {key: read_json(file) for key, file in files.items() if file.exists()}


def headline_table(params: Params, metrics: Metrics, models: Sequence[str] = ()) -> Table:
    """Each study's headline under some models, or under all that were run."""
    models = models or list(dict.fromkeys(model for _, model in metrics))
    rows = []
    for name, study in params.studies.items():
        tests = [metrics.get((name, model), {}).get("test", {}) for model in models]
        rows.append([name, study.metric, *(f"{test[study.metric]:.3f}" if test else "" for test in tests)])
    synthetic = " (synthetic data)" * any(dataset.synthetic for dataset in params.datasets.values())
    return Table("headlines", f"Headlines on the test part{synthetic}", ["study", "metric", *models], rows)


def with_results(readme: str, params: Params) -> str:
    if not _BLOCK.search(readme):
        raise ReliefbenchError(
            f"{README} needs the lines <!-- results --> and <!-- /results --> where the tables go."
        )
    metrics = built_metrics(params)
    tables = published_table(metrics, only_run=True), headline_table(params, metrics, _SHOWN)
    return _BLOCK.sub(lambda _: "\n".join(map(as_markdown, tables)), readme)
