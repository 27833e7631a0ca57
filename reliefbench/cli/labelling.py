"""Commands that put a saved model to work."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reliefbench.cli.app import Encoding, Sheet, app
from reliefbench.errors import ReliefbenchError, log, nearest, quoted
from reliefbench.store import paths


@app.command(
    epilog="Example: reliefbench predict mdrm-official tuned inbox.csv --text message --output labelled.xlsx"
)
def predict(
    study: Annotated[str, Argument(help="The study that the model was trained on.")],
    model: Annotated[str, Argument(help="The model's name.")],
    file: Annotated[str, Argument(help="A table, a folder of images, or - for standard input.")],
    text: Annotated[
        str | None, Option("--text", "--image", help="The column of messages or of image paths.")
    ] = None,
    output: Annotated[
        Path | None, Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. Default: print CSV.")
    ] = None,
    format: Annotated[
        Literal["csv", "excel", "jsonl", "parquet", "lines"] | None, Option(help="The input's format.")
    ] = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Annotated[
        list[str] | None, Option(help="A type from outside scikit-learn that the model may hold.")
    ] = None,
) -> None:
    """Label new messages or images."""
    from reliefbench.config.params import load_params
    from reliefbench.labelling.predicting import predict_file
    from reliefbench.models.saving import load_model

    params = load_params()
    if not paths.model(study, model).exists():
        for what, name, known in (
            ("study", study, list(params.studies)),
            ("model", model, params.models_of(study)),
        ):
            if name not in known:
                raise ReliefbenchError(
                    f"There is no {what} {quoted(name)} to predict with. {nearest(name, known)}"
                )
    sources = params.sources_of(params.studies[study].dataset) if study in params.studies else []
    usual = [source.columns.text or source.columns.image or "" for source in sources if source.columns]
    loaded = load_model(paths.model(study, model), trust or ())
    rows = predict_file(
        loaded, file, output, column=text or usual, encoding=encoding, sheet=sheet, format=format
    )
    synthetic = " The model was trained on synthetic data." * any(source.synthetic for source in sources)
    log.info("Labelled %s rows%s.%s", f"{rows:,}", f" into {output}" if output else "", synthetic)
