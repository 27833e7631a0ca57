"""Real workspaces, driven as a user would: through the command line, Git and DVC."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from reliefbench.evaluation.stored_scores import read_metrics

ROOT = Path(__file__).parents[1]


class Workspace:
    def __init__(self, path, programs=Path(sys.executable).parent):
        self.path = Path(path)
        self.environment = {
            **{name: value for name, value in os.environ.items() if name != "RELIEFBENCH_MIRROR"},
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "HF_HUB_OFFLINE": "1",
            "DVC_NO_ANALYTICS": "1",
            "DVC_SITE_CACHE_DIR": str(self.path.parent / f"{self.path.name}-site-cache"),
            **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
        }

    def __truediv__(self, name):
        return self.path / name

    def run(self, command, *, ok=True, **options):
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.path,
            env=self.environment,
            capture_output=True,
            text=True,
            **options,
        )
        done.output = done.stdout + done.stderr
        assert (done.returncode == 0) == ok, done.output
        assert "Traceback" not in done.output, done.output
        return done

    def refusal(self, command, **options):
        return self.run(command, ok=False, **options).output

    def start(self, command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(
            shlex.split(command), cwd=self.path, env=self.environment, start_new_session=True, **quiet
        )

    def repro(self, arguments=""):
        """The stages that ran, or were restored from the run cache."""
        output = self.run(f"dvc repro {arguments}").output
        return set(
            re.findall(r"Running stage '(.*)':", output) + re.findall(r"Stage '(.*)' is cached", output)
        )

    def commit(self):
        self.run("git add --all && git commit --quiet --allow-empty --message=results")

    def copy(self, path):
        shutil.copytree(self.path, path, symlinks=True)
        return Workspace(path)

    def edit(self, old, new, name="params.yaml"):
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new, 1))

    def set(self, **sections):
        """Merge entries into sections of params.yaml."""
        params = YAML(typ="safe").load(self / "params.yaml")
        for section, entries in sections.items():
            params[section] = params.get(section, {}) | entries
        YAML().dump(params, self / "params.yaml")

    def metrics(self, study, model):
        return read_metrics(study, model, self / "metrics")

    def contents(self, *patterns):
        files = (file for pattern in patterns for file in self.path.glob(pattern) if file.is_file())
        return {file.relative_to(self.path).as_posix(): file.read_bytes() for file in files}


def new_workspace(path, kind=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    Workspace(path.parent).run(f"reliefbench init {shlex.quote(path.name)} {kind}")
    return Workspace(path)


SMALL_PARAMS = """\
datasets:
  needs:
    reader: table
    path: inputs/needs.csv
    columns: {text: message, labels: [water]}
studies:
  needs: {dataset: needs, task: binary, protocol: {kind: holdout, test: 0.5}}
models:
  majority: {estimator: {kind: majority}}
  nb:
    features: {kind: counts, max_features: 50}
    estimator: {kind: multinomial-nb, alpha: 1}
runs:
  needs-majority: {study: needs, model: majority}
  needs-nb: {study: needs, model: nb}
"""


def small_workspace(path):
    """A workspace with one table and two runs, not yet built. It takes a tenth of the sample's time."""
    from reliefbench.workspace.layout import init

    init(path, empty=True)
    workspace = Workspace(path)
    (workspace / "params.yaml").write_text(SMALL_PARAMS)
    (workspace / "inputs").mkdir()
    rows = [
        f"{'no water' if n % 3 else 'road open'} at camp{n} zone{n * 7},{int(n % 3 > 0)}" for n in range(60)
    ]
    (workspace / "inputs/needs.csv").write_text("\n".join(["message,water", *rows]) + "\n")
    return workspace
