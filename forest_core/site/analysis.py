"""The site classification, from checked rows to a result."""

from typing import cast

from forest_core.analysis.definition import Analysis, Application
from forest_core.analysis.files import FileKind
from forest_core.site.applied import classify_again
from forest_core.site.curves import typed as typed_curve
from forest_core.site.curves.comparison import LABELS, compare_curves
from forest_core.site.curves.models import SiteCurve
from forest_core.site.example import simulate_next_year, simulate_stands
from forest_core.site.prepare import is_remeasured, prepare, prepare_second_file
from forest_core.site.result import SiteResult
from forest_core.site.saved import SITE_MODELS, against
from forest_core.site.schema import APPLY_SCHEMA, SCHEMA
from forest_core.site.settings import SiteSettings
from forest_core.site.som.classification import map_units
from forest_core.site.units import one_row_per_unit, unit_level
from forest_core.tables.checked import CheckedTable
from forest_core.tables.limits import MAX_ROWS_TO_APPLY
from forest_core.threads import Progress, part_of


def fit(table: CheckedTable, settings: SiteSettings, progress: Progress) -> SiteResult:
    level = unit_level(table, settings.classify)
    units = one_row_per_unit(table, level)
    typed = typed_curve.typed_curve(table.rows, settings)
    if typed and not is_remeasured(table.rows):
        comparison, curves = None, {typed_curve.KEY: typed}
    else:
        comparison = compare_curves(table, settings, part_of(progress, 0, 0.4))
        curves = {key: cast(SiteCurve, comparison.fitted[key]) for key in comparison.ranked}
    mapped, map_notes = map_units(table.rows, units, level, settings, part_of(progress, 0.4, 1))
    return SiteResult(
        data=table,
        settings=settings,
        level=level,
        units=units,
        curves=curves,
        comparison=comparison,
        mapped=mapped,
        map_notes=map_notes,
    )


APPLICATION = Application(
    FileKind(APPLY_SCHEMA, simulate_next_year, MAX_ROWS_TO_APPLY), prepare_second_file, classify_again
)
ANALYSIS: Analysis[SiteSettings, SiteResult] = Analysis(
    key="site",
    file=FileKind(SCHEMA, simulate_stands),
    settings=SiteSettings,
    models=LABELS,
    prepare=prepare,
    fit=fit,
    application=APPLICATION,
    model_kind=SITE_MODELS,
    without_a_fit=APPLICATION,
    against=against,
)
