"""What the user can choose in increment modeling."""

from forest_core.analysis.settings import Settings
from forest_core.forms import Names, setting
from forest_core.models.anfis.memberships import SHAPES

SHAPE_LABELS = {shape: shape.capitalize() for shape in SHAPES} | {"two_sided_gaussian": "Two-sided Gaussian"}


class IncrementSettings(Settings):
    min_dbh_cm: float = setting(
        0, "Smallest DBH (cm)", "The size from which every tree was measured. Thinner ones are left out.", "main", ge=0
    )
    species_groups: Names = setting(
        (),
        "Species with a model of their own",
        "Leave empty for the three commonest. The rest are “other”.",
        "main",
        unset="The three commonest",
    )
    joined_species: Names = setting(
        (), "Species that share a model", "Join them with +, as in: red oak + white oak; ash + elm", unset="None"
    )
    min_increment_cm_year: float = setting(
        -0.5, "Lowest credible growth (cm/year)", "Slight shrinkage is kept: dropping it would inflate growth.", le=0
    )
    max_increment_cm_year: float = setting(
        3, "Highest credible growth (cm/year)", "Raised where the file's own growth is fast: see the next.", gt=0
    )
    max_increment_multiple: float = setting(
        3, "… or this multiple of the 95th percentile", "Growth is left out only when it passes both limits.", ge=0
    )
    input_combination: int | None = setting(
        None, "Input combination (1 to 8)", "Of the network and ANFIS.", unset="Each group picks its own", ge=1, le=8
    )
    hidden_units: int | None = setting(
        None,
        "Hidden units of the network",
        "Unset: 2 (3 with inputs of your own), and 21 as published.",
        unset="2 or 3; 21 as published",
        ge=1,
        le=30,
    )
    membership_shape: str = setting(
        "triangular", "ANFIS membership shape", "The paper's is triangular.", choices=SHAPE_LABELS
    )
    memberships_per_input: int = setting(2, "ANFIS memberships per input", "More than two tend to overfit.", ge=2, le=5)
    full_sweeps: bool = setting(
        False, "Run the full sweeps", "Eight input combinations, 1 to 30 hidden units and seven shapes. Takes minutes."
    )
    projection_years: int = setting(
        10, "Years to grow", "From the last measurement.", "results", ge=1, le=50, slider=True
    )
    target_dbh_cm: float = setting(40, "Target DBH (cm)", "Such as the felling diameter.", "results", ge=1)
    with_deaths: bool = setting(True, "Let trees die", "At the rates fitted to the file's own deaths.", "results")
