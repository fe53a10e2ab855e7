import re
import shlex
from pathlib import Path

import pytest

from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.settings import Settings
from forest_core.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


@pytest.mark.parametrize("key", CATALOG)
def test_every_setting_is_in_the_manual(key):
    manual = "".join((ROOT / "docs" / name).read_text("utf-8") for name in (f"{key}.md", "inventory.md"))
    own = CATALOG[key].load().settings.model_fields.keys() - Settings.model_fields.keys()
    assert [name for name in own if f"`{name}`" not in manual] == []
