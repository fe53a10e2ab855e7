"""Whatever a visitor does, the downloads equal the command's for the recipe that is then in force."""

import io
import json
import random
import zipfile

import pytest

from forest_core.analysis.catalog import CATALOG
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.cli import main
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.inventory.example import simulate_inventory
from forest_core.site.example import simulate_stands
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees
from tests.browser.driver import SECOND_STEPS, VOLUME_FORMULA

STEPS = 14
SIMULATE = {
    "site": lambda seed: simulate_stands(30, seed),
    "volume": lambda seed: simulate_felled_trees(60, seed),
    "taper": lambda seed: simulate_sections(12, seed),
    "inventory": lambda seed: simulate_inventory(stands=3, plots_per_stand=2, seed=seed),
    "increment": lambda seed: simulate_remeasured_plots(8, seed).drop(columns="plot_area_m2"),
    "breeding": lambda seed: simulate_progeny_trial(15, 3, 3, seed).drop(columns="height_m"),
}
RESULT_SETTINGS = {
    "site": ("Class limits (m)", "class_limits_m", {"26; 29": [26, 29], "25,5; 28": [25.5, 28], "": []}),
    "inventory": ("Confidence (%)", "confidence_percent", {"90": 90, "99,5": 99.5}),
    "increment": ("Target DBH (cm)", "target_dbh_cm", {"30": 30, "45,5": 45.5}),
    "breeding": ("Trees to keep", "trees_to_keep", {"4": 4, "": None}),
}
TAB_OF_THE_SETTING = {"increment": "Projection", "breeding": "Trees"}


class Walk:
    """Keeps its own account of what it gave, so that a loss shows even where page and recipe agree."""

    def __init__(self, user, key, folder, dice):
        self.user, self.key, self.folder, self.dice = user, key, folder, dice
        self.first = self.second = None
        self.given, self.by_command = {}, {}

    def upload(self):
        self.first = self.folder / f"first_{(seed := self.dice.randrange(1, 3))}.csv"
        SIMULATE[self.key](seed).to_csv(self.first, index=False)
        self.user.upload(self.first)

    def upload_second(self):
        if self.key in SECOND_STEPS:
            application = CATALOG[self.key].load().application
            self.second = self.folder / f"second_{(rows := self.dice.choice([150, 200]))}.csv"
            table = application.file.simulate().head(rows)
            if "status" in application.file.schema:
                table["status"] = ["X" if row % 20 == 7 else "" for row in range(len(table))]
            table.to_csv(self.second, index=False)
            self.user.upload(self.second, SECOND_STEPS[self.key])

    def switch_tab(self):
        self.user.tab(self.dice.choice(self.user.tabs))

    def switch_page(self):
        self.user.go_to("Home").go_to(CATALOG[self.key].title)

    def refit(self):
        if self.key == "inventory":
            self.given["volume_formula"] = self.dice.choice(["0.00004*D^2*H", "0.0005*D^2.2"])
            self.user.panel("Models").type(VOLUME_FORMULA, self.given["volume_formula"])
            return
        self.given["method"] = self.dice.choice(["recommended", "published"])
        method = {"recommended": "Recommended", "published": "As published"}[self.given["method"]]
        if not self.user.panel("Settings").is_on(method):
            self.user.toggle(method)
        if self.key != "breeding":
            self.given["seed"] = self.dice.randrange(3)
            self.user.more_settings().type("Random seed", self.given["seed"])

    def change_a_choice(self):
        if self.key not in RESULT_SETTINGS:
            return
        label, name, values = RESULT_SETTINGS[self.key]
        if self.key in TAB_OF_THE_SETTING:
            self.user.tab(TAB_OF_THE_SETTING[self.key])
        if self.user.field(label).count():
            text, self.given[name] = self.dice.choice(list(values.items()))
            self.user.type(label, text)

    def answer_and_run(self):
        if "How large is a plot" in self.user.questions:
            assert "plot_area_m2" not in self.given
            self.user.fill_in("Plot area (m²)", self.given.setdefault("plot_area_m2", 1000))
        if self.user.run_button.count():
            self.user.run()
        if "Code “X”" in self.user.questions:
            self.user.explain_codes(dead="X")

    def check(self):
        archive = zipfile.ZipFile(io.BytesIO(self.user.download(f"{self.key}.zip")))
        recipe = json.loads(archive.read("run.json"))
        assert {name: recipe["settings"][name] for name in self.given} == self.given
        expected = self.command(recipe)
        assert {name: archive.read(name) for name in archive.namelist() if name != "run.json"} == expected

        csvs = self.user.page.locator("[class*=st-key-download-][class*=-csv], .st-key-download-main")
        button = self.dice.choice(csvs.locator("button:visible").all())
        name, content = self.user.save(button)
        assert content == expected.get(name, content), name

    def command(self, recipe):
        key = json.dumps([recipe | {"seconds": {}, "files": {}}, str(self.first), str(self.second)])
        if key not in self.by_command:
            (path := self.folder / "run.json").write_text(json.dumps(recipe))
            second = ["--apply", str(self.second)] if self.second else []
            out = self.folder / "out"
            assert main(["run", self.key, str(self.first), "--recipe", str(path), *second, "--out", str(out)]) == 0
            self.by_command[key] = {file.name: file.read_bytes() for file in out.iterdir() if file.name != "run.json"}
        return self.by_command[key]


@pytest.mark.parametrize("key", CATALOG)
def test_a_random_walk(user, key, tmp_path):
    walk = Walk(user.open(CATALOG[key].page), key, tmp_path, random.Random(key))
    moves = [walk.upload, walk.upload_second, walk.switch_tab, walk.switch_page, walk.refit, walk.change_a_choice]
    later_moves = (moves * STEPS)[:STEPS]
    walk.dice.shuffle(later_moves)
    for move in [walk.upload, *later_moves]:
        move()
        walk.answer_and_run()
        walk.check()
