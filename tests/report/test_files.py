"""What the report's files hold."""

import base64
import re
import subprocess
import sys
from random import Random

import pytest

from reliefbench.config.params import Params, validated
from reliefbench.models.kinds import KINDS
from reliefbench.report.descriptions import GLOSSARY
from reliefbench.report.page import Report
from tests.report.conftest import build, own_study
from tests.report.summaries import MESSAGE, params_of, report_of, run_summary, study_summary
from tests.workspaces import ROOT


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = report_of({"needs": {"svc": run_summary(0.7), "majority": run_summary(0.2, verdict="worse")}})
    return {path.as_posix(): content for path, content in report.files().items()}


def test_only_the_pages_of_quotations_quote_a_message(files):
    assert [name for name, content in files.items() if b"Marie" in content] == [
        "reports/quotations/needs.html"
    ]
    pictures = re.findall(rb'base64,([^"]+)', files["reports/index.html"])
    assert {base64.b64decode(picture) for picture in pictures} == {
        content for name, content in files.items() if name.endswith(".svg")
    }


def test_the_page_holds_no_prompt_and_no_path_outside_the_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = params_of({"needs": []}).model_dump(exclude_unset=True)
    content["datasets"]["inbox"]["path"] = "/clinic/amina/inbox.csv"
    content["models"] = {"bert": {"network": {"kind": "text", "weights": "/clinic/amina/our bert"}}}
    content["finetunes"] = {"needs-bert": {"study": "needs", "model": "bert"}}
    outside = {"study": "needs", "model": "llm", "file": "answers.csv", "prompt": f"As in this: {MESSAGE}"}
    content["externals"] = {"needs-llm": outside}
    bert = run_summary(0.7) | {"notes": ["Weights /clinic/amina/our bert, revision 1a2b."]}
    summary = study_summary({"bert": bert, "llm": run_summary(0.2, verdict="worse")})
    report = Report(validated(Params, content), {"needs": summary}, {}, {}, {})
    files = {path.as_posix(): content for path, content in report.files().items()}

    assert [name for name, content in files.items() if b"amina" in content] == []
    assert b"Weights our bert, revision 1a2b." in files["reports/index.html"]
    with_prompt = [name for name, content in files.items() if b"As in this: Marie" in content]
    assert with_prompt == ["reports/quotations/needs.html"]


def test_every_kind_of_estimator_is_explained():
    assert set(GLOSSARY["estimators"]) == set(KINDS["estimator"])


def test_the_page_opens_with_its_answer(files):
    opening = files["reports/index.html"].decode().partition("<main>")[2].partition("</section>")[0]
    text = " ".join(re.sub("<[^>]+>", " ", opening.replace("<wbr>", "")).split())
    assert "models that sort texts into categories" in text
    assert re.search(r"Needs Which of 3 labels, such as search_and_rescue .* SVC Micro F1 0.700 0.200", text)
    assert not re.search("published|presets", text)


@pytest.mark.slow
def test_matplotlib_is_imported_only_to_draw(tmp_path):
    script = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from tests.report.summaries import *; "
        "from reliefbench.parallel import using\n"
        "with using(jobs=1): report_of({'needs': {'lr': run_summary(0.5)}}).files()\n"
        "print('matplotlib' in sys.modules)"
    )
    answers = [subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) for _ in range(2)]
    assert answers == [b"True\n", b"False\n"]


@pytest.mark.slow
def test_the_files_are_the_same_with_and_without_the_cache(everything):
    patterns = ("reports/index.html", "reports/tables/*", "reports/figures/*", "reports/quotations/*")
    before = everything.contents(*patterns)
    assert b"SVC, held-out" in before["reports/figures/synthetic-mdrm-official-curves-micro_f1.svg"]
    everything.run("python -m stages.report")
    assert everything.contents(*patterns) == before
    everything.run("rm -r data/scratch/plots && python -m stages.report")
    assert everything.contents(*patterns) == before


@pytest.mark.slow
def test_a_built_report_quotes_nothing_outside_its_pages_of_quotations(everything):
    quoting = [
        name for name, content in everything.contents("reports/**/*").items() if b"img src=x" in content
    ]
    assert sorted(quoting) == ["reports/quotations/m.html", "reports/quotations/r.html"]


@pytest.mark.slow
def test_a_workspace_names_no_paper_that_it_does_not_use(everything):
    printed = everything.run("reliefbench results && reliefbench cite").output
    for text in (printed, (everything / "reports/index.html").read_text()):
        assert not re.search("Published|Ponce|Ranti|Alam|Munro", text)
    assert "The worst event is south for" in printed


@pytest.mark.slow
def test_a_thousand_classes_make_a_small_report(empty):
    random = Random(0)
    rows = [
        [f"w{i % 1000 if random.random() < 0.5 else i} {'filler ' * 60}", f"class {i % 1000}", ""]
        for i in range(4000)
    ]
    own_study(empty, "many", rows, {"kind": "holdout", "test": 0.4}, ["majority", "multinomial-nb"])
    files = build(empty).contents("reports/**/*")
    assert sum(map(len, files.values())) < 5_000_000
    assert b"Commonest confusions" in files["reports/index.html"]
