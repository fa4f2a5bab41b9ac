"""Runs the code of the manual, a page at a time, and follows its links.

`<!-- not run -->` before a block leaves it out; so does `<!-- needs dot -->`, without `dot`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
README, PAGES = ROOT / "README.md", sorted(ROOT.glob("docs/*.md"))
BLOCK = re.compile(r"(?:^<!-- ([^\n]*) -->\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def steps(page):
    """Commands in the page's order. The Python blocks are one script, in the first one's place."""
    blocks = [
        (language, code)
        for mark, language, code in BLOCK.findall(page.read_text("utf-8"))
        if not mark or (mark.startswith("needs ") and shutil.which(mark.removeprefix("needs ")))
    ]
    script = "\n".join(code for language, code in blocks if language == "python")
    for language, code in blocks:
        if language == "sh":
            yield ["bash", "-euo", "pipefail", "-c", code]
        elif language == "python" and script:
            yield [sys.executable, "-c", script]
            script = ""


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout[-1000:]}{done.stderr[-3000:]}"
        return done.stdout

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in (README, *PAGES) if any(steps(p))], ids=lambda p: p.stem
)
def test_the_code_runs(page, run):
    for command in steps(page):
        run(command)


def test_the_first_command_prints_what_the_readme_shows(run):
    (*_, command), (*_, shown) = BLOCK.findall(README.read_text("utf-8"))[:2]
    printed = run(["bash", "-c", command.partition("&&")[2]])
    number = r"\d+\.\d+(?:e-\d+)?"
    assert re.sub(number, "", printed) == re.sub(number, "", shown)
    expected = pytest.approx(list(map(float, re.findall(number, shown))), rel=2e-3)
    assert list(map(float, re.findall(number, printed))) == expected


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    assert [p.name for p in PAGES if f"(docs/{p.name})" not in README.read_text("utf-8")] == []
