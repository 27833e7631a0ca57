"""Commands that print results, and what to cite for them."""

from typing import Annotated, Literal

from typer import Option

from reliefbench.cli.app import app
from reliefbench.store import paths
from reliefbench.store.files import write_text

Studies = Annotated[list[str] | None, Option("--study", help="Only this study. May be repeated.")]


@app.command(epilog="Example: reliefbench results --format latex --study mdrm-official --metric macro_f1")
def results(
    readme: Annotated[bool, Option("--readme", help="Also write the tables into README.md.")] = False,
    study: Studies = None,
    metric: Annotated[
        list[str] | None, Option(help="A metric to show in place of the headline. May be repeated.")
    ] = None,
    format: Annotated[
        Literal["plain", "latex", "markdown", "csv"],
        Option(help="Print only tables, for a paper or a program."),
    ] = "plain",
) -> None:
    """Print the scores, and any published figures beside them."""
    from reliefbench.config.params import load_params
    from reliefbench.report.chosen import choose, long_table, paper_table
    from reliefbench.report.formats import as_csv, as_markdown, as_plain
    from reliefbench.report.latex import as_latex
    from reliefbench.report.published import marks_table, published_table, with_figures
    from reliefbench.report.readme import README, with_results
    from reliefbench.report.scores import headline_table
    from reliefbench.report.stored import as_built, from_metric_files, with_summary

    params, names, metrics = load_params(), study or [], metric or []
    if readme:
        write_text(README, with_results(README.read_text("utf-8"), params))
    studies = [with_summary(one) for one in from_metric_files(params)]
    if names or metrics or format != "plain":
        studies = choose(studies, names, metrics)
    if format == "csv":
        print(as_csv(long_table(studies, metrics)), end="")
        return
    if format != "plain":
        render = as_latex if format == "latex" else as_markdown
        print("\n".join(render(paper_table(one, metrics)) for one in studies), end="")
        return

    if metrics:
        tables = [paper_table(one, metrics) for one in studies]
    else:
        tables = [published_table(studies, as_built(params) if with_figures(studies) else None)]
        tables += (
            [t for one in studies for t in (one.ranking(), one.targets())]
            if names
            else [headline_table(studies)]
        )
        tables += [t for one in studies for t in (one.events(brief=not names), marks_table(one))]
    for table in tables:
        if table.rows:
            print(as_plain(table))
    print(
        f"The report: {paths.REPORT.resolve()}" if paths.REPORT.exists() else "`dvc repro` builds the report."
    )


@app.command(epilog="Example: reliefbench cite --study mdrm-official > references.bib")
def cite(study: Studies = None) -> None:
    """Print BibTeX for the data and papers that the studies use."""
    from reliefbench.config.params import load_params
    from reliefbench.report.citing import bibliography

    print(bibliography(load_params(), study or []), end="")
