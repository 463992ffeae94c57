"""The README, the docs and the examples run as written."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("trace_boundary.py --noise 0.1 --gif", ["trace_boundary.gif", "trace_boundary.png"]),
        ("excess_risk.py --budgets 100 200 --seeds 1", ["excess_risk.png"]),
        ("label_digits.py", ["label_digits.png"]),
        ("stability_map.py --budget 30", ["stability_map.db", "stability_map.png"]),
        ("ternary_diagram.py", ["ternary_diagram.png"]),
        ("failure_probability.py", ["failure_probability.png"]),
        ("perceptual_threshold.py", ["perceptual_threshold.png"]),
        ("stream_nodes.py", ["stream_nodes.png"]),
    ],
)
def test_examples(command, files, tmp_path):
    script, *arguments = command.split()
    subprocess.run(
        [sys.executable, ROOT / "examples" / script, *arguments], cwd=tmp_path, check=True
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == files


@pytest.mark.parametrize(("guide", "picture"), [("lab-bench", "alloy"), ("ternary", "emulsion")])
def test_the_commands_of_a_guide_run(guide, picture, tmp_path):
    lines = "".join(blocks(ROOT / f"docs/{guide}.md", "console")).splitlines()
    for line in [line for line in lines if line.startswith("$ ")]:
        subprocess.run(
            [sys.executable, "-m", *shlex.split(line[2:], comments=True)], cwd=tmp_path, check=True
        )
        for sheet in tmp_path.glob("*-1.*"):  # what the reader does at the bench
            is_text = sheet.suffix == ".csv"
            table = pd.read_csv(sheet) if is_text else pd.read_excel(sheet)
            table["label"] = table.iloc[:, 1] > table.iloc[:, 1].median()
            (table.to_csv if is_text else table.to_excel)(sheet, index=False)
    assert (tmp_path / f"{picture}.png").exists()


def test_the_reference_is_up_to_date():
    built = runpy.run_path(ROOT / "docs/build_reference.py")["reference"]()
    assert (ROOT / "docs/reference.md").read_text("utf-8") == built, "run docs/build_reference.py"


def test_the_package_imports_in_the_checkout_and_without_matplotlib():
    code = "import sys, s2learn; assert 'matplotlib' not in sys.modules; s2learn.plot.lattice"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
