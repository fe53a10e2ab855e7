from itertools import product

import numpy as np
import pytest

from forest_core.errors import FitError
from forest_core.models.anfis.memberships import SHAPES, Memberships
from forest_core.models.anfis.sugeno import Firing
from forest_core.models.anfis.training import Anfis
from forest_core.models.splits import validation_rows

every_shape = pytest.mark.parametrize("shape", SHAPES)


def design(memberships, inputs):
    """One column for each consequent, built rule by rule."""
    degrees = memberships.degrees(inputs)
    count, per_input, _ = degrees.shape
    strengths = np.array([degrees[range(count), rule].prod(axis=0) for rule in product(range(per_input), repeat=count)])
    terms = np.column_stack([np.ones(len(inputs)), inputs])
    return np.hstack([strength[:, None] * terms for strength in strengths / strengths.sum(axis=0)])


def jittered(shape, inputs, per_input, rng, by=0.1):
    grid = Memberships.spanning(shape, np.full(inputs, -2.0), np.full(inputs, 2.0), per_input)
    return grid.moved(rng.uniform(-by, by, grid.parameters.shape))


def train(inputs, response, **settings):
    return Anfis(**settings).train(inputs, response, np.arange(len(response)) // 5, seed=0)


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


@every_shape
def test_memberships_start_high_at_their_centres_and_cross_near_one_half(shape):
    memberships = Memberships.spanning(shape, np.array([0.0]), np.array([4.0]), 3)
    degrees = memberships.degrees(np.arange(5.0)[:, None])[0]
    assert (degrees[[0, 1, 2], [0, 2, 4]] > 0.9).all()
    assert degrees[[0, 1, 1, 2], [1, 1, 3, 3]] == pytest.approx(0.5, abs=0.03)
    assert memberships.parameters.shape == (1, 3, len(memberships.parameter_names))


@every_shape
def test_any_step_leaves_valid_memberships(shape):
    rng = np.random.default_rng(0)
    degrees, derivatives = jittered(shape, 3, 3, rng, by=10).curves(rng.normal(0, 20, (200, 3)))
    assert ((degrees >= 0) & (degrees <= 1)).all()
    assert np.isfinite(derivatives).all()


@every_shape
def test_gradient_matches_finite_differences(shape):
    rng = np.random.default_rng(1)
    memberships, inputs = jittered(shape, 2, 3, rng), rng.uniform(-2, 2, (80, 2))
    consequents, weights = rng.normal(size=(9, 3)), rng.normal(size=80)
    expected = np.zeros_like(memberships.parameters)
    for position in np.ndindex(expected.shape):
        step = np.zeros_like(expected)
        step[position] = 1e-6
        change = design(memberships.moved(step), inputs) - design(memberships.moved(-step), inputs)
        expected[position] = weights @ change @ consequents.ravel() / 2e-6
    np.testing.assert_allclose(Firing(memberships, inputs).gradient(consequents, weights), expected, atol=1e-5)


@pytest.mark.parametrize(("count", "per_input"), [(1, 2), (1, 4), (2, 2), (3, 3), (5, 2)])
def test_normal_equations_match_the_full_design(count, per_input):
    rng = np.random.default_rng(2)
    memberships, inputs = jittered("bell", count, per_input, rng), rng.uniform(-2, 2, (700, count))
    response, full = rng.normal(size=700), design(memberships, inputs)
    products, moments = Firing(memberships, inputs).normal_equations(response)
    np.testing.assert_allclose(products, full.T @ full, atol=1e-5)
    np.testing.assert_allclose(moments, full.T @ response, atol=1e-5)


@every_shape
def test_recovers_a_known_sugeno_system(shape):
    rng = np.random.default_rng(3)
    truth, consequents = jittered(shape, 2, 2, rng, by=0.5), rng.normal(size=(4, 3))
    inputs, fresh = rng.uniform(-2, 2, (600, 2)), rng.uniform(-1.9, 1.9, (300, 2))
    response, expected = (design(truth, each) @ consequents.ravel() for each in (inputs, fresh))
    untrained, trained = (train(inputs, response, shape=shape, epochs=epochs, ridge=0) for epochs in (0, 200))
    error = rmse(trained.predict(fresh) - expected)
    assert error < 0.01 * expected.std()
    assert error < rmse(untrained.predict(fresh) - expected) / 3


def test_listed_rules_are_the_ones_that_predict_however_many_the_rows():
    rng = np.random.default_rng(4)
    inputs, consequents = rng.uniform(-2, 2, (9000, 2)), rng.normal(size=(4, 3))
    truth = Memberships.spanning("gaussian", inputs.min(axis=0), inputs.max(axis=0), 2)
    response = design(truth, inputs) @ consequents.ravel()
    trained = train(inputs, response, shape="gaussian", epochs=3)
    assert trained.rules.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    np.testing.assert_allclose(trained.consequents, consequents, atol=0.01)
    np.testing.assert_allclose(trained.predict(inputs), response, atol=1e-3)


@every_shape
def test_follows_the_trend_across_a_gap_and_beyond_the_training_range(shape):
    rng = np.random.default_rng(5)
    inputs = rng.choice([-1, 1], (300, 2)) * rng.uniform(0.8, 1.2, (300, 2))
    trained = train(inputs, inputs @ [1, -0.5] + rng.normal(0, 0.1, 300), shape=shape, memberships_per_input=3)
    unseen = np.array([[0, 1], [5, 0], [-5, 5], [1e6, -1e6]])
    np.testing.assert_allclose(trained.predict(unseen), unseen @ [1, -0.5], rtol=0.1, atol=0.1)


def test_other_inputs_decide_where_no_membership_fires():
    apart = Memberships("triangular", np.array([[[-3, -2, -1], [1, 2, 3]]] * 2, dtype=float))
    consequents = np.array([[0, 1, 0], [10, 1, 0], [0, 1, 0], [10, 1, 0]], dtype=float)
    assert Firing(apart, np.array([[0.5, -2], [-0.5, 2]])).output(consequents) == pytest.approx([0.5, 9.5])


@pytest.mark.parametrize(("rows", "count"), [(50, 3), (100, 5), (1000, 5)])
def test_keeps_up_with_a_linear_model_on_noisy_linear_data(rows, count):
    ratios = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        inputs, fresh = rng.normal(size=(rows, count)), rng.normal(size=(1000, count))
        slopes = np.full(count, np.sqrt(0.2 / count))
        response, expected = (each @ slopes + rng.normal(0, np.sqrt(0.8), len(each)) for each in (inputs, fresh))
        linear = np.linalg.lstsq(np.column_stack([inputs, np.ones(rows)]), response, rcond=None)[0]
        predicted = train(inputs, response, patience=10).predict(fresh)
        ratios.append(rmse(predicted - expected) / rmse(fresh @ linear[:-1] + linear[-1] - expected))
    assert np.mean(ratios) < 1.02


def test_keeps_the_best_epoch_and_stops_when_patience_runs_out():
    rng = np.random.default_rng(6)
    inputs, response = rng.normal(size=(100, 3)), rng.normal(size=100)
    full, patient = (train(inputs, response, ridge=0.1, patience=patience) for patience in (None, 5))
    assert len(full.validation_rmse) == 101
    assert full.best_epoch == full.validation_rmse.argmin()
    assert len(patient.validation_rmse) <= patient.best_epoch + 6 < 101
    stopped = train(inputs, response, ridge=0.1, epochs=full.best_epoch)
    np.testing.assert_array_equal(stopped.predict(inputs), full.predict(inputs))


def test_validation_units_do_not_steer_the_memberships():
    rng = np.random.default_rng(7)
    inputs, response = rng.normal(size=(100, 2)), rng.normal(size=100)
    altered = response + 5 * validation_rows(np.arange(100) // 5, seed=0)
    first, second = (train(inputs, each, ridge=1.0, epochs=10) for each in (response, altered))
    np.testing.assert_allclose(first.training_rmse, second.training_rmse)


def test_constant_and_repeated_inputs_in_one_unit_do_no_harm():
    x = np.random.default_rng(8).normal(size=40)
    inputs = np.column_stack([x, x, np.zeros(40)])
    np.testing.assert_allclose(Anfis().train(inputs, x, np.zeros(40), seed=0).predict(inputs), x, atol=0.1)


@pytest.mark.parametrize(
    ("size", "settings", "reason"),
    [
        ((50, 8), {}, "256 rules"),
        ((5, 2), {}, "at least 10 rows"),
        ((50, 2), {"shape": "round"}, "no membership shape 'round'"),
        ((50, 2), {"memberships_per_input": 1}, "memberships per input"),
    ],
)
def test_refuses_what_cannot_be_fitted(size, settings, reason):
    with pytest.raises(FitError, match=reason):
        train(np.zeros(size), np.zeros(size[0]), **settings)
