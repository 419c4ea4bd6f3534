"""Assay is not on PyPI, so an instruction that installs it by name alone would fetch a stranger's package."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
READ_BY_USERS = ("README.md", "CONTRIBUTING.md", "docs/**/*.md", "macros/**/*.sql", "python/dbt_assay/**/*.py")

NAME = r"(?<![\w/.-])(?:assay[-_]dbt|dbt[-_]assay)(?![\w/-]|\.\w)"
INSTALLER = r"(?:\b(?:pip3?|pipx|tool|poetry|uv|conda) (?:install|add|run|upgrade)|\buvx)\b"
INSTRUCTIONS = [
    rf"{INSTALLER}[^`#&;\n]*?(?:{NAME}|(?<=[ \"'])assay(?=[\s\[\"'`=<>]|$))",
    rf"(?:\b[Ii]nstall|\b[Uu]pgrade|requirements\.txt)\b[^.\n]*?{NAME}",
    rf"^\s*{NAME}\s*(?:\[|[=<>~]=|$)",  # A line of a requirements file.
    r"\b[Ii]nstall the runner\b",
]
ORIGIN = r"path/to/|git\+(?:https|ssh)://"


def installs_by_name(line: str) -> bool:
    return any(re.search(pattern, line) for pattern in INSTRUCTIONS) and not re.search(ORIGIN, line)


def lines_of(path: Path) -> list[str]:
    """A message that Python source spreads over several lines is one line here."""
    text = path.read_text(encoding="utf-8")
    return (re.sub(r"[\"']\n\s*f?[\"']", "", text) if path.suffix == ".py" else text).splitlines()


@pytest.mark.parametrize(
    "line",
    [
        "pip install assay-dbt",
        "pip install assay",
        'uv tool install --upgrade "dbt_assay[postgres]"',
        "uvx --from assay-dbt assay run",
        "assay-dbt[postgres]==0.2.0",
        "`requirements.txt` names `dbt-assay` with the extra of your warehouse.",
        "Install the dbt-assay release that matches them.",
        "Install the runner with the extra of that name.",
    ],
)
def test_the_search_knows_an_install_by_name(line):
    assert installs_by_name(line)


def test_every_install_instruction_gives_a_path_or_a_git_url():
    found = []
    for pattern in READ_BY_USERS:
        paths = list(ROOT.glob(pattern))
        assert paths, f"No file matches {pattern}"
        found += [f"{path.name}: {line}" for path in paths for line in lines_of(path) if installs_by_name(line)]
    assert found == []


def test_the_source_uses_the_name_of_the_distribution():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["name"] == "assay-dbt"
    sources = (ROOT / "python/dbt_assay").rglob("*.py")
    assert [path.name for path in sources if "dbt-assay" in path.read_text(encoding="utf-8")] == []
