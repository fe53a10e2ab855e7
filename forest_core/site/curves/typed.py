"""The curve that the user types in."""

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.field.height_age import AGE, HEIGHT
from forest_core.site.curves.models import FORMS, SCHUMACHER, SiteCurve
from forest_core.site.settings import SiteSettings

KEY = "current"
POSSIBLE_GROWTH = (1.05, 10)  # of the height, from half the index age to the index age


def typed_curve(rows: pd.DataFrame, settings: SiteSettings) -> SiteCurve | None:
    estimates, form = settings.current_coefficients, FORMS[settings.current_equation]
    if not estimates:
        return None
    months_per_age_unit = 12 if settings.current_age_unit == "years" else 1
    if form is SCHUMACHER and len(estimates) == 1:  # b0 cancels out of a site index, so the data may set it
        estimates = (np.mean(np.log(rows[HEIGHT]) - estimates[0] * months_per_age_unit / rows[AGE]), *estimates)
    curve = SiteCurve(form.given(estimates), months_per_age_unit)
    age_months = settings.index_age
    site_index_m = curve.site_index_m(rows, age_months)
    typical_m = np.median(site_index_m)
    younger_m = curve.project(typical_m, age_months, age_months / 2)[0]
    low, high = POSSIBLE_GROWTH
    if not (np.isfinite(site_index_m).all() and low * younger_m < typical_m < high * younger_m):
        growth = (
            f"takes a typical plot from {younger_m:.3g} m at {age_months / 2:g} months to {typical_m:.3g} m at "
            f"{age_months:g}, which is not how trees grow"
            if np.isfinite(younger_m)
            else "gives no height at these ages"
        )
        raise InputError(
            f"Your curve {growth}. Check the order and signs of `current_coefficients` "
            f"({', '.join(form.parameters)}), and `current_age_unit`."
        )
    return curve
