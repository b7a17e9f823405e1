"""The scenarios and the manual's examples run as written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import conditioning as cn
from conditioning.analysis.paradigm import catalogue
from conditioning.cli import commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "paradigm",
    [
        name
        for name in catalogue()
        if (ROOT / "paradigms" / f"{name.replace('-', '_')}.py").exists()
    ],
)
def test_each_paradigm_with_its_own_file_has_a_scenario_that_saves_a_figure(paradigm, tmp_path):
    printed = python(ROOT / "scenarios" / f"{paradigm.replace('-', '_')}.py", cwd=tmp_path)
    assert f"{paradigm}: holds" in printed
    assert (tmp_path / f"{paradigm}.png").stat().st_size > 10_000


def test_a_rule_in_one_file_works_from_python_and_the_shell(tmp_path):
    rule = ROOT / "scenarios" / "own_rule.py"
    before, after = (
        float(line.split()[-2]) for line in python(rule, cwd=tmp_path).splitlines()[1:]
    )
    assert after / before == pytest.approx(0.3679, abs=1e-4)
    command = [
        "-m",
        "conditioning",
        "check",
        "blocking",
        "--model",
        "fading.graphml",
        "--rules",
        rule,
    ]
    assert "fading: 1 of 1" in python(*command, cwd=tmp_path)


@pytest.mark.parametrize(
    "path", sorted((ROOT / "scenarios").glob("*.toml")), ids=lambda path: path.name
)
def test_example_designs_run(path):
    assert cn.run(path, "hampson", subjects=2).responses.response.max() > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scenarios").symlink_to(ROOT / "scenarios")
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    python("page.py", cwd=tmp_path)
    for text in blocks(page, "toml"):
        if "[groups]" in text and not re.search(r'"\{\w+\} ', text):  # Open counts are for `plan`.
            (tmp_path / "design.toml").write_text(text, "utf-8")
            assert len(cn.run("design.toml", "hampson", subjects=2).responses)
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("conditioning ") and " reproduce " not in line:  # It has its own tests.
            done = CliRunner().invoke(
                commands, line.partition(" #")[0].removeprefix("conditioning ")
            )
            assert done.exit_code == int("# exits 1" in line), (line, done.output)
