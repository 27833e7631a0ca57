"""Run the benchmarks on a quiet machine: python -m benchmarks [NAME ...] [--work FOLDER]"""

import argparse
from pathlib import Path

from benchmarks import (
    audit,
    corrections,
    desk,
    encoders,
    labelling,
    loop,
    mdrm,
    notebook,
    pictures,
    reading,
    scale,
    start,
    unseen,
)

BENCHMARKS = {
    "svc": mdrm.svc,
    "pipeline": mdrm.pipeline,
    "loop": loop.loop,
    "evaluate": notebook.evaluate,
    "fit-times": mdrm.fit_times,
    "scale": scale.scale,
    "predict": scale.predict,
    "suggest-adapt": labelling.suggest_and_adapt,
    "corrections": corrections.corrections,
    "start": start.start,
    "desk": desk.desk,
    "encoders": encoders.encoders,
    "multilingual": encoders.multilingual,
    "audit": audit.audit,
    "reading": reading.reading,
    "random-split": unseen.random_split,
    "medic": pictures.medic,
    "features": pictures.features,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--work", type=Path, default=Path(".benchmarks"), help="where to work")
    args = parser.parse_args()
    unknown = set(args.names) - set(BENCHMARKS)
    if unknown:
        parser.error(f"there is no benchmark {min(unknown)}")
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.names or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        BENCHMARKS[name](args.work.resolve())
