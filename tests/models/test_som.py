import numpy as np
import pytest
from minisom import MiniSom
from scipy.spatial.distance import cdist

from forest_core.errors import FitError, InputError
from forest_core.models.som import training as som
from forest_core.models.som.lattice import MAX_NEURONS, Lattice
from forest_core.models.som.training import batch_step, train_map
from forest_core.threads import limit_blas

limit_blas()

DATA = np.random.default_rng(0).normal(size=(250, 3)) * [2, 1, 0.3]
TRAINING, VALIDATION = DATA[:200], DATA[200:]


@pytest.fixture(scope="module")
def trained():
    return train_map(TRAINING, VALIDATION, Lattice(11, 12))


def minisom_step(weights, lattice, radius, data):
    reference = MiniSom(lattice.columns, lattice.rows, 3, sigma=radius, learning_rate=1, topology="hexagonal")
    reference.get_weights()[:] = weights.reshape(lattice.columns, lattice.rows, 3)
    reference.train_batch_offline(data, 1)
    return reference.get_weights().reshape(-1, 3)


def test_lattice_has_about_five_root_n_neurons_up_to_a_cap():
    assert Lattice.for_rows(750) == Lattice(11, 12)
    assert Lattice.for_rows(1) == Lattice(2, 2)
    assert Lattice.for_rows(10**6).neurons == MAX_NEURONS
    for rows in (30, 100, 2000):
        assert Lattice.for_rows(rows).neurons == pytest.approx(5 * rows**0.5, rel=0.1)


@pytest.mark.parametrize("lattice", [Lattice(11, 12), Lattice(4, 5)])
@pytest.mark.parametrize("radius", [3, 1, 0.3])
def test_batch_step_equals_minisoms(lattice, radius):
    weights = lattice.initial_weights(TRAINING, seed=1)
    winners = cdist(TRAINING, weights).argmin(axis=1)
    stepped = batch_step(weights, TRAINING, winners, lattice.influence(radius))
    np.testing.assert_allclose(stepped, minisom_step(weights, lattice, radius, TRAINING), atol=1e-12)


def test_skipping_epochs_changes_nothing():
    lattice, training, epochs = Lattice(3, 4), TRAINING[:40], 200
    weights, history = lattice.initial_weights(training, seed=0), []
    for radius, stage in som._stages(lattice, epochs):
        for _ in stage:
            weights = minisom_step(weights, lattice, radius, training)
            history.append(weights)

    trained = train_map(training, VALIDATION, lattice, epochs)
    assert len(set(trained.training_errors)) < epochs / 2
    for rows, curve in [(training, trained.training_errors), (VALIDATION, trained.validation_errors)]:
        np.testing.assert_allclose(curve, [cdist(rows, each).min(axis=1).mean() for each in history])
    np.testing.assert_allclose(trained.weights, history[trained.best_epoch - 1])


def test_keeps_the_epoch_with_the_lowest_validation_error(trained):
    assert trained.best_epoch == trained.validation_errors.argmin() + 1
    assert cdist(VALIDATION, trained.weights).min(axis=1).mean() == pytest.approx(trained.validation_errors.min())


def test_u_matrix_on_the_papers_lattice(trained):
    grid, expected = trained.weights.reshape(11, 12, 3), np.empty((11, 12))
    for x, y in np.ndindex(11, 12):
        aside = x - 1 if y % 2 else x + 1  # the last row, and every second one from it, is shifted left
        around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1), (aside, y - 1), (aside, y + 1)]
        gaps = [np.linalg.norm(grid[x, y] - grid[i, j]) for i, j in around if 0 <= i < 11 and 0 <= j < 12]
        expected[x, y] = np.mean(gaps)
    np.testing.assert_allclose(trained.u_matrix(), expected.ravel())


def test_mapping_equals_a_search_of_every_neuron(trained):
    rows = np.random.default_rng(1).normal(size=(som.CHUNK_ROWS + 9, 3)) * 0.5
    distances = cdist(rows, trained.weights)
    winners, nearest = distances.argmin(axis=1), distances.min(axis=1)
    own = [nearest[winners == neuron] for neuron in range(132)]
    np.testing.assert_array_equal(trained.best_matching(rows), winners)
    np.testing.assert_array_equal(trained.hits(rows), [len(each) for each in own])
    np.testing.assert_allclose(trained.neuron_errors(rows), [each.mean() if len(each) else np.nan for each in own])


def test_neighbouring_neurons_hold_similar_rows(trained):
    assert trained.u_matrix().mean() < cdist(trained.weights, trained.weights).mean() / 3


def test_the_seed_decides_the_result():
    first, again, other = (train_map(TRAINING, VALIDATION, Lattice(5, 6), 50, seed).weights for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("epochs", [1, 7, 33])
@pytest.mark.parametrize("training", [TRAINING[:1], TRAINING[:5, :1], np.zeros((9, 2))])
def test_tiny_and_constant_data_give_a_finite_map(training, epochs):
    trained = train_map(training, training[:1], Lattice(20, 20), epochs)
    assert np.isfinite(trained.weights).all()
    assert np.isfinite(trained.validation_errors).sum() == epochs


def test_unusable_input_is_refused():
    with pytest.raises(FitError, match="blank"):
        train_map(TRAINING, VALIDATION * np.nan, Lattice(3, 3))
    with pytest.raises(FitError, match="200 and 0"):
        train_map(TRAINING, VALIDATION[:0], Lattice(3, 3))
    with pytest.raises(InputError, match="epoch"):
        train_map(TRAINING, VALIDATION, Lattice(3, 3), epochs=0)


def test_a_large_file_loses_little_by_resting_early(monkeypatch):
    rows = np.random.default_rng(2).normal(size=(4000, 3))
    quick = train_map(rows[:3000], rows[3000:], Lattice(6, 7))
    monkeypatch.setattr(som, "_at_rest", np.array_equal)
    thorough = train_map(rows[:3000], rows[3000:], Lattice(6, 7))
    assert len(set(quick.training_errors)) < len(set(thorough.training_errors))
    assert quick.validation_errors.min() == pytest.approx(thorough.validation_errors.min(), rel=0.03)
