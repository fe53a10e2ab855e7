"""What the user can choose in a breeding selection."""

from forest_core.analysis.settings import Settings
from forest_core.forms import Names, setting

VOLUME_SETTINGS = ("models", "model", "network_shapes", "form_factor", "size_traits", "seed")


class BreedingSettings(Settings):
    relationship: float | None = setting(
        None,
        "Relationship within families",
        "If not set it is 0.25 for families, which are half-sibs, and 1 for clones. Take 0.3 to 0.4 with some "
        "selfing, and 0.5 for full-sibs.",
        "main",
        unset="0.25 for families, 1 for clones",
        ge=0.1,
        le=1,
    )
    controls: Names = setting(
        (),
        "Controls",
        "Check lots that are compared with the trial, but never estimated or selected.",
        "main",
        unset="None",
    )
    model: str | None = setting(
        None,
        "Model that fills in volume",
        "The recommended one, unless you choose another.",
        unset="The recommended one",
    )
    form_factor: float = setting(0.43, "Form factor", "Volume is basal area × height × this.", ge=0.2, le=1)
    network_shapes: int | None = setting(
        None,
        "Network shapes to try",
        "If not set it is 3, or 10 as published. More take longer.",
        unset="3, or 10 as published",
        ge=1,
        le=200,
    )
    size_traits: bool = setting(False, "Analyse DBH and height too", "As traits of their own, beside volume.")
    keep_family_zero: bool = setting(False, "Family 0 is a real family", "Otherwise it means an unknown mother.")

    selection_trait: str | None = setting(
        None, "Select for", "Automatic is your first trait, or else volume, at the latest age.", "results"
    )
    selected_share: float = setting(
        0.2, "Share of families to keep", "0.2 is the best fifth.", "results", ge=0.01, le=1, slider=True
    )
    lower_is_better: bool = setting(
        False, "Lower is better", "For traits such as a disease score.", "results", holds_for=("selection_trait",)
    )
    trees_to_keep: int | None = setting(
        None, "Trees to keep", "If not set, twice as many as the families kept.", "results", ge=1
    )
    max_per_family: int = setting(
        3,
        "Most trees from one family",
        "A lower cap gives up some gain for more diversity.",
        "results",
        ge=1,
        le=30,
        slider=True,
    )
