"""A simulated tree list from the forest of the simulated felled trees."""

import pandas as pd

from forest_core.inventory.example import simulate_tree_list
from forest_core.volume.example import simulate_felled_trees


def example_tree_list(plots: int = 18) -> pd.DataFrame:
    return simulate_tree_list(simulate_felled_trees(), ["project", "clone"], plot_area_m2=450, plots=plots)
