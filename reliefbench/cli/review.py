"""Commands for a paper's review: auditing the data, and making and verifying a bundle."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reliefbench.cli.app import app

Force = Annotated[bool, Option("--force", help="Replace an output that someone else wrote or changed.")]


@app.command(epilog="Example: reliefbench audit tweets-disaster --output audit.xlsx")
def audit(
    study: Annotated[str, Argument(help="A study of params.yaml.")],
    output: Annotated[Path, Option(help="The Excel workbook to write. It quotes messages.")],
    all_sets: Annotated[
        bool, Option("--all-sets", help="List suspects from the validation and test sets too.")
    ] = False,
    pretrained: Annotated[
        bool,
        Option("--pretrained", help="Find suspects with a pretrained encoder, which is downloaded once."),
    ] = False,
    force: Force = False,
) -> None:
    """List a study's near-duplicates, its copies with different labels, and its likeliest wrong labels."""
    from reliefbench.config.params import load_params
    from reliefbench.evaluation.data_audit import write_data_audit
    from reliefbench.pipeline.freshness import require_current_features, require_current_split

    params = load_params()
    require_current_split(params, study)
    dataset = params.studies[study].dataset
    if params.sources_of(dataset)[0].input == "image" and not pretrained:  # the suspects may rest on these
        require_current_features(params, dataset)
    sheets = write_data_audit(params, study, output, all_sets=all_sets, pretrained=pretrained, force=force)
    pairs = sheets["duplicates"]
    conflicts = sheets["conflicts"]
    print(f"Wrote {output}.")
    print(f"  duplicates: {len(pairs):,} pairs, of which {pairs['across_sets'].sum():,} span two sets")
    print(f"  conflicts: {conflicts['conflict'].nunique():,}, among {len(conflicts):,} copies")
    print(f"  suspects: {len(sheets['suspects']):,} labels that a model doubts, the likeliest errors first")


@app.command(epilog="Example: reliefbench bundle --output review.zip")
def bundle(
    output: Annotated[Path, Option(help="The zip to write.")],
    without_texts: Annotated[
        bool, Option("--without-texts", help="Keep only ids, labels and predictions of the data.")
    ] = False,
    with_downloads: Annotated[
        bool, Option("--with-downloads", help="Include downloaded datasets, if their licences let you.")
    ] = False,
    allow: Annotated[
        list[str] | None, Option(help="A name, address or path that may stay in. May be repeated.")
    ] = None,
    force: Force = False,
) -> None:
    """Pack the results, and what rebuilds them, for a reviewer who must not learn whose they are."""
    from reliefbench.workspace.bundle.contents import write_bundle

    listing = write_bundle(
        output, with_texts=not without_texts, with_downloads=with_downloads, allowed=allow or (), force=force
    )
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB). It holds:\n{listing}")
    print("A reviewer unpacks it and runs `make verify`. Try that yourself before you send it.")


@app.command(epilog="Example: reliefbench verify")
def verify(
    scores_only: Annotated[
        bool, Option("--scores-only", help="Check the scores against the predictions, and train nothing.")
    ] = False,
) -> None:
    """Inside an unpacked bundle, rebuild the results and say whether they match."""
    from reliefbench.workspace.bundle import verification

    print(verification.verify(rebuild=not scores_only))
