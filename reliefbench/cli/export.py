"""The command that hands a study's test set to an outside model."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reliefbench.cli.app import app


@app.command(epilog="Example: reliefbench export tweets-disaster --output test.jsonl")
def export(
    study: Annotated[str, Argument(help="The study whose examples to write.")],
    output: Annotated[
        Path | None, Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. By default, STUDY-test.csv.")
    ] = None,
    part: Annotated[
        Literal["test", "validation"], Option(help="The set to write. Choose a prompt on validation.")
    ] = "test",
    force: Annotated[bool, Option("--force", help="Replace an output that someone has changed.")] = False,
) -> None:
    """Write the ids and texts of a study's test set, with no labels, for an outside model to answer."""
    from reliefbench.config.params import load_params
    from reliefbench.pipeline.freshness import require_current_split
    from reliefbench.runs.export import examples_to_answer, write_examples
    from reliefbench.studies.study_files import read_experiment

    params = load_params()
    require_current_split(params, study)
    experiment = read_experiment(study)
    examples = examples_to_answer(experiment, part)
    output = output or Path(f"{study}-{part}.csv")
    write_examples(examples, output, force=force)
    print(f"Wrote the {len(examples):,} examples of the {part} set to {output}. Keep it out of Git.")
    task = experiment.task
    for target, classes in task.classes.items():
        print(f"An answer for {target} is one of: {', '.join(classes)}")
    if task.kind == "binary":
        print(f"An answer for {task.targets[0]} is yes or no.")
    elif task.kind == "multilabel":
        print(f"An answer is none, or a list of some of: {', '.join(task.targets)}")
    print(
        'Add a column "answer", save the table as inputs/answers.csv, and name it in params.yaml:\n'
        "externals:\n"
        f"  {study}-llm: {{study: {study}, model: llm, file: inputs/answers.csv, unanswered: wrong}}"
    )
