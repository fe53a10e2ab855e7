import re
import shlex
from pathlib import Path

import pytest

from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.settings import Settings
from forest_core.cli import main
from forest_core.tables.answers import AUTOMATIC, Answers
from forest_core.tables.roles import ROLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, {})
        for command in re.findall(r"^forest-workbench (run .*)", code, re.MULTILINE):
            assert main(shlex.split(command)) == 0


def test_links_lead_somewhere():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            assert (
                not heading or f"# {heading.replace('-', ' ')}\n" in (page.parent / target).read_text("utf-8").lower()
            )


def absent_from(pages, names):
    manual = "".join((ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in pages)
    return [name for name in names if f"`{name}`" not in manual]


@pytest.mark.parametrize("key", CATALOG)
def test_every_setting_is_in_the_manual(key):
    own = CATALOG[key].load().settings.model_fields.keys() - Settings.model_fields.keys()
    assert absent_from([key, "inventory"], own) == []
    assert absent_from(["command-line"], Settings.model_fields) == []


@pytest.mark.parametrize("key", CATALOG)
def test_every_answer_is_in_the_manual_with_its_choices(key):
    answers = CATALOG[key].load().answers
    choices = [choice for name in answers for choice in Answers.choices_of(name) if choice != AUTOMATIC]
    assert absent_from([key, "input-files"], [*answers, *choices]) == []


def test_every_role_is_in_the_manual_with_its_units():
    units = [unit for role in ROLES.values() for unit in role.units]
    assert absent_from(["input-files"], [*ROLES, *units]) == []
