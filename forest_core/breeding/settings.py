"""What the user can choose in a breeding selection."""

from typing import Literal

from forest_core.analysis.settings import Names, Settings, dead_codes_setting, setting

VOLUME_SETTINGS = ("models", "model", "network_shapes", "form_factor", "height_zeros", "size_traits", "seed")


class BreedingSettings(Settings):
    relationship: float | None = setting(
        None,
        "Relationship within families",
        "If not set it is 0.25, for half-sibs. Take 0.3 to 0.4 with some selfing, 0.5 for full-sibs, "
        "1 for clones. A family column that is called clone makes it 1.",
        "main",
        ge=0.1,
        le=1,
    )
    controls: Names = setting(
        (), "Controls", "Check lots that are compared with the trial, but never estimated or selected.", "main"
    )
    dead_codes: Names | None = dead_codes_setting()
    model: str | None = setting(None, "Model that fills in volume", "The recommended one, unless you choose another.")
    form_factor: float = setting(0.43, "Form factor", "Volume is basal area × height × this.", ge=0.2, le=1)
    network_shapes: int | None = setting(
        None, "Network shapes to try", "If not set it is 3, or 10 as published. More take longer.", ge=1, le=200
    )
    trait_zeros: Literal["automatic", "dead", "measured"] = setting(
        "automatic", "Meaning of a zero in a trait", "Automatic takes it as a dead tree, except in scores and counts."
    )
    height_zeros: Literal["automatic", "dead", "unmeasured"] = setting(
        "automatic",
        "Meaning of a zero height beside a DBH",
        "Or of a zero volume. Automatic takes a few such trees as dead, and over 15% of a site's as not measured.",
    )
    size_traits: bool = setting(False, "Analyse DBH and height too", "As traits of their own, beside volume.")
    keep_family_zero: bool = setting(False, "Family 0 is a real family", "Otherwise it means an unknown mother.")

    selection_trait: str | None = setting(
        None, "Select for", "Automatic is your first trait, or else volume, at the latest age.", "results"
    )
    selected_share: float = setting(
        0.2, "Share of families to keep", "0.2 is the best fifth.", "results", ge=0.01, le=1, slider=True
    )
    lower_is_better: bool = setting(False, "Lower is better", "For traits such as a disease score.", "results")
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
