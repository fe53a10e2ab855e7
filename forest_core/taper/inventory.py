"""A simulated tree list from the forest of the simulated felled trees."""

import pandas as pd

from forest_core.inventory.example import simulate_tree_list
from forest_core.taper.example import simulate_sections


def example_tree_list(plots: int = 18) -> pd.DataFrame:
    felled = simulate_sections().drop_duplicates(["region", "tree"])
    return simulate_tree_list(felled, ["region"], plot_area_m2=800, plots=plots)
