"""Each live tree's height, volume and mass, with the errors that the trees of a total share."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from forest_core.allometry.experience import combined
from forest_core.allometry.matching import Matching, match_model
from forest_core.allometry.tree_models import BIOMASS, HEIGHT, UNDER, StemModel
from forest_core.inventory.model_set import STEM, WITH_BARK, ModelSet
from forest_core.inventory.prepare import TreeList, refuse_other_proportions
from forest_core.inventory.products.cut_trees import CutTrees
from forest_core.inventory.quantities import BIOMASS_T, UNDER_BARK_M3, VOLUME_M3, Amount, with_mass
from forest_core.inventory.sampling import SharedError
from forest_core.inventory.settings import InventorySettings
from forest_core.inventory.trees.bound_model import BoundModel, positive
from forest_core.inventory.trees.heights import REFITS, HeightEstimates, HeightSample, estimate_heights
from forest_core.inventory.wording import Text
from forest_core.threads import Progress, part_of

HEIGHTS_WORTH_A_CURVE = 30  # for the mean and dominant heights, where no model needs them
OWN_EQUATION = "your equation"
EQUATION_COLUMNS = {VOLUME_M3: "equation", UNDER_BARK_M3: "under_bark_equation", BIOMASS_T: "biomass_equation"}


@dataclass(frozen=True, eq=False)
class MeasuredTrees:
    table: TreeList  # with heights filled in, the amounts, the interval of the volume, and the marks
    models: ModelSet
    quantities: dict[str, Amount]  # by their columns in the table of plots
    heights: HeightEstimates | None
    cut: CutTrees | None
    seed: int

    def errors(self, name: str) -> dict[str, SharedError]:
        """Those of the `model` and of the `height` curves, as far as they are known."""
        amount, rows = self.quantities[name], self.table.rows
        live = rows.loc[rows["is_live"], ["visit", "expansion_trees_ha"]]
        per_ha = pd.Series(np.nan_to_num(amount.of_trees * live["expansion_trees_ha"].to_numpy()), live.index)
        visits, errors = len(self.table.visits), {}
        if experience := amount.bound.model.experience:
            by_plot = experience.total_error.by_plot(
                amount.bound.trees, per_ha.to_numpy(), live["visit"].to_numpy(), visits
            )
            errors["model"] = SharedError(by_plot, experience.total_error.degrees_of_freedom)
        if self.heights and amount.elasticity:
            group, shares = self.heights.shared_errors
            estimated = self.heights.estimated.index
            moved = amount.elasticity * per_ha[estimated].to_numpy()
            by_group = sparse.csr_array((moved, (live["visit"][estimated], group)), (visits, len(shares)))
            errors["height"] = SharedError(sparse.csr_array(by_group @ shares), REFITS - 1)
        return errors


def measure_trees(table: TreeList, models: ModelSet, settings: InventorySettings, progress: Progress) -> MeasuredTrees:
    matchings: dict[str, Matching] = {}
    for place, model in models.places.items():
        if model.experience:
            refuse_other_proportions(table, model.experience.slenderness)
        table, matched, matchings[place] = match_model(model, table, table.rows["is_live"])
        models = ModelSet(models.places | {place: matched})
    progress(0.1, "Fitting height curves")
    table, heights = _with_heights(table, models, matchings, settings)

    progress(0.4, "Working out each tree")
    live = table.rows[table.rows["is_live"]]
    bound = {place: BoundModel.of(model, matchings[place], live) for place, model in models.places.items()}
    found = {place: Amount.of(bound[place], settings.seed) for place in (WITH_BARK, UNDER, BIOMASS) if place in bound}
    cut = None
    if isinstance(stem := models.places.get(STEM), StemModel):
        cut = CutTrees.of(stem, bound[STEM].trees, table.species[live.index], settings, part_of(progress, 0.5, 1))
        found = _of_the_stems(bound[STEM], cut, settings.seed) | found
    volumes = [found[place] for place in (WITH_BARK, UNDER) if place in found]
    quantities = dict(zip((VOLUME_M3, UNDER_BARK_M3), volumes, strict=False))
    if len(volumes) == 2 and (ratio := np.nanmedian(volumes[1].of_trees / volumes[0].of_trees)) > 1:
        over, under = (volume.bound.model.label for volume in volumes)
        table = table.warn(Text.more_under_bark, over=over, under=under, percent=100 * (ratio - 1))
    table, quantities = with_mass(table, quantities, found.get(BIOMASS), settings)
    return MeasuredTrees(_with_amounts(table, quantities, heights), models, quantities, heights, cut, settings.seed)


def _with_heights(
    table: TreeList, models: ModelSet, matchings: dict[str, Matching], settings: InventorySettings
) -> tuple[TreeList, HeightEstimates | None]:
    """The user's own equation comes first, and a fitted curve serves the trees that it leaves."""
    rows, needs = table.rows, {name for model in models.all for name in model.needs}
    is_missing = rows["is_live"] & rows["height_m"].isna()
    table = table.assign(height_estimated=False)
    if not (is_missing.any() or "dominant_height_m" in needs):
        return table, None
    sample = HeightSample.of(table, next((model.breast_height_m for model in models.all), 1.3))
    if "dominant_height_m" in needs:
        if sample.measured.empty:
            raise table.refusal(Text.dominant_height_needed)
        by_visit = sample.dominant_heights_m.groupby(sample.trees["visit"]).first()
        table = table.assign(dominant_height_m=rows["visit"].map(by_visit))
    height_m, source = rows["height_m"], pd.Series(pd.Categorical([None] * 0, [OWN_EQUATION, *sample.levels]))
    source = source.reindex(rows.index)
    if HEIGHT in models.places:
        own = BoundModel.of(models.places[HEIGHT], matchings[HEIGHT], table.rows[rows["is_live"]])
        own_m = pd.Series(own.amounts(), own.trees.index).clip(lower=sample.breast_height_m + 0.1)
        table = _with_check_of_own_heights(table, own_m, sample.measured)
        height_m = height_m.fillna(own_m)
        source[is_missing & height_m.notna()] = OWN_EQUATION
    heights, wanted = None, rows.index[is_missing & height_m.isna()]
    if len(wanted) and ("height_m" in needs or len(sample.measured) >= HEIGHTS_WORTH_A_CURVE):
        heights = estimate_heights(sample, wanted, settings.height_curve, settings.seed)
        height_m = height_m.fillna(heights.estimated["height_m"])
        source = source.fillna(heights.estimated["source"].cat.set_categories(source.cat.categories))
    if source.isna().all():
        return table, None
    return table.assign(height_m=height_m, height_estimated=source.notna(), height_curve=source), heights


def _with_check_of_own_heights(table: TreeList, own_m: pd.Series, measured: pd.DataFrame) -> TreeList:
    pairs = pd.DataFrame({"own": own_m, "measured": measured["height_m"]}).dropna()
    if pairs.empty:
        return table
    bias_percent = 100 * (pairs["own"].sum() / pairs["measured"].sum() - 1)
    report = table.warn if abs(bias_percent) > 5 else table.note
    return report(Text.own_heights_checked, bias_percent=bias_percent, trees=len(pairs))


def _of_the_stems(bound: BoundModel, cut: CutTrees, seed: int) -> dict[str, Amount]:
    """The volumes that the taper model gave as it cut the stems."""
    amount = Amount(bound, positive(cut.above_stump_m3), bound.elasticity(seed))
    if cut.model.bark == UNDER:
        return {UNDER: amount}
    if "under_bark_m3" not in cut.parts:
        return {WITH_BARK: amount}
    peeled = replace(bound, model=cut.model.above_stump(cut.model.stump_height_m, is_peeled=True))
    under_bark_m3 = positive(cut.parts["under_bark_m3"].to_numpy()[cut.stem])
    return {WITH_BARK: amount, UNDER: replace(amount, bound=peeled, of_trees=under_bark_m3)}


def _with_amounts(table: TreeList, quantities: dict[str, Amount], heights: HeightEstimates | None) -> TreeList:
    """A gap or a dead tree has none of any, and a live tree that a model cannot serve has a blank."""
    is_live = table.rows["is_live"].to_numpy()

    def of_rows(of_live: np.ndarray, otherwise: object) -> np.ndarray:
        values = np.full(len(is_live), otherwise)
        values[is_live] = of_live
        return values

    table = table.assign(extrapolated=False, unseen_stratum=False)
    marked: list[int] = []
    for name, amount in quantities.items():
        if name not in EQUATION_COLUMNS:
            continue
        table = table.assign(**{amount.tree_column(name): of_rows(amount.in_tree_unit(name), 0.0)})
        if id(amount.bound.trees) in marked:  # mass from a volume, or a stem without its bark
            continue
        marked.append(id(amount.bound.trees))
        equation, outside, unseen = amount.bound.equations_and_marks()
        table = table.assign(
            extrapolated=table.rows["extrapolated"] | of_rows(outside | unseen, False),
            unseen_stratum=table.rows["unseen_stratum"] | of_rows(unseen, False),
        )
        is_unmatched = np.zeros(len(outside), dtype=bool) if equation is None else equation.isna()
        if equation is not None:
            table = table.assign(**{EQUATION_COLUMNS[name]: pd.Series(equation, amount.bound.trees.index)})
        if np.isnan(amount.of_trees).all():
            raise table.refusal(Text.nothing_for_any_tree, model=amount.bound.model.label)
        table = table.warn(Text.unmatched_trees, of_rows(is_unmatched, False), model=amount.bound.model.label)
        is_spoilt = np.isnan(amount.of_trees) & ~is_unmatched
        table = table.warn(Text.no_positive_volume, of_rows(is_spoilt, False), model=amount.bound.model.label)
        if name == VOLUME_M3:
            low_m3, high_m3 = amount.of_trees * _ratios(amount, unseen, heights)
            table = table.assign(volume_low_m3=of_rows(low_m3, 0.0), volume_high_m3=of_rows(high_m3, 0.0))
    return table


def _ratios(volume: Amount, is_unseen: np.ndarray, heights: HeightEstimates | None) -> np.ndarray:
    """The (low, high) ends of each tree's 90% interval, as multiples of its volume; NaN if its model has none."""
    model = volume.bound.model
    if not model.experience:
        return np.full((2, len(is_unseen)), np.nan)
    ratios = model.experience.ratios(volume.of_trees, is_unseen & bool(model.strata))
    if heights and volume.elasticity:
        estimated = heights.estimated
        own = volume.bound.trees.index.get_indexer(estimated.index)
        of_height = estimated[["low_m", "high_m"]].to_numpy().T / estimated["height_m"].to_numpy()
        ratios[:, own] = combined(ratios[:, own], of_height**volume.elasticity)
    return ratios
