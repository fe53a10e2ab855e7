from itertools import product

import numpy as np
import pytest

from forest_core.errors import FitError, InputError
from forest_core.models.network.layers import CHUNK_ROWS, Layers
from forest_core.models.network.training import Network
from forest_core.models.splits import validation_rows
from forest_core.threads import limit_blas

ACTIVATIONS = ("tanh", "logistic", "linear")
REGULARISATIONS = ("decay", "early_stopping", "bayesian")

limit_blas()


def surface(inputs):
    return np.sin(2 * inputs[:, 0]) + 0.5 * inputs[:, 0] * inputs[:, 1]


def sample(rows, noise, seed=0, truth=surface):
    random = np.random.default_rng(seed)
    inputs = random.uniform(-1.7, 1.7, (rows, 2))
    return inputs, truth(inputs) + random.normal(0, noise, rows)


def train(network, inputs, response, seed=0):
    return network.train(inputs, response, np.arange(len(response)), seed)


def error_on_new_rows(trained, truth=surface):
    inputs, response = sample(1000, 0, seed=99, truth=truth)
    return np.sqrt(np.mean((trained.predict(inputs) - response) ** 2))


def flat(inputs):
    return np.zeros(len(inputs))


@pytest.mark.parametrize(
    "activations", [each for depth in (1, 2, 3) for each in product(ACTIVATIONS, repeat=depth)], ids="-".join
)
def test_jacobian_equals_finite_differences(activations):
    layers = Layers(2, (4, 3, 2)[: len(activations)], activations)
    weights, columns = layers.initial_weights(0), sample(7, 0)[0].T
    differences = [
        (layers.output(weights + nudge, columns) - layers.output(weights - nudge, columns)) / 2e-6
        for nudge in 1e-6 * np.eye(len(weights))
    ]
    np.testing.assert_allclose(layers.jacobian(weights, columns), differences, atol=1e-7)


def test_output_equals_the_formula_across_chunks():
    inputs = sample(2 * CHUNK_ROWS + 5, 0)[0]
    output = Layers(2, (1,), ("logistic",)).output(np.array([1.0, -2.0, 0.5, 3.0, -1.0]), inputs.T)
    np.testing.assert_allclose(output, 3 / (1 + np.exp(-(inputs @ [1, -2] + 0.5))) - 1, atol=1e-12)


@pytest.mark.parametrize("rows", [60, CHUNK_ROWS + 500])
def test_linear_units_with_decay_equal_ridge(rows):
    inputs, response = sample(rows, 0.3, truth=lambda inputs: inputs @ [1.5, -0.7])
    inputs, response, decay = inputs - inputs.mean(axis=0), response - response.mean(), rows / 5
    trained = train(Network((3,), ("linear",), decay=decay, tolerance=1e-9), inputs, response)
    slopes = trained.predict(np.eye(2))
    # Decay on both layers costs 2 x decay x |slopes|, whose optimum is ridge with this penalty.
    penalty = decay / np.linalg.norm(slopes)
    ridge = np.linalg.solve(inputs.T @ inputs + penalty * np.eye(2), inputs.T @ response)
    np.testing.assert_allclose(slopes, ridge, atol=1e-3)


def test_linear_units_without_decay_equal_least_squares():
    inputs, response = sample(80, 0.3)
    design = np.column_stack([inputs, np.ones(80)])
    trained = train(Network((3, 2), ("linear",), decay=0, tolerance=1e-9), inputs, response)
    np.testing.assert_allclose(trained.predict(inputs), design @ np.linalg.lstsq(design, response)[0], atol=1e-3)


@pytest.mark.parametrize("regularisation", REGULARISATIONS)
@pytest.mark.parametrize("activation", ["tanh", "logistic"])
@pytest.mark.parametrize("hidden", [(10,), (6, 4), (6, 4, 3)])
def test_recovers_a_known_function(hidden, activation, regularisation):
    trained = train(Network(hidden, (activation,), regularisation), *sample(500, noise=0.1))
    assert error_on_new_rows(trained) < 0.06


@pytest.mark.parametrize("noise", [0.05, 0.2, 0.6])
def test_evidence_finds_the_noise_level(noise):
    inputs, response = sample(400, noise)
    trained = train(Network((15,), regularisation="bayesian"), inputs, response)
    assert trained.noise_variance == pytest.approx(np.var(response - surface(inputs)), rel=0.08)


def test_evidence_ends_at_mackays_fixed_point():
    inputs, response = sample(200, 0.2)
    trained = train(Network((8,), regularisation="bayesian", tolerance=1e-6, max_epochs=600), inputs, response)
    gamma, weights = trained.effective_parameters, trained.weights
    alpha, beta = gamma / (weights @ weights), (200 - gamma) / np.sum((trained.predict(inputs) - response) ** 2)
    jacobian = trained.layers.jacobian(weights, inputs.T)
    covariance = np.linalg.inv(beta * jacobian @ jacobian.T + alpha * np.eye(len(weights)))
    assert gamma == pytest.approx(len(weights) - alpha * np.trace(covariance), abs=0.1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("regularisation", ["early_stopping", "bayesian"])
def test_pure_noise_is_not_learnt(regularisation, seed):
    trained = train(Network((21,), regularisation=regularisation), *sample(200, 1, seed, flat), seed)
    assert error_on_new_rows(trained, flat) < 0.4


@pytest.mark.parametrize("seed", range(4))
def test_evidence_learns_from_fewer_rows_than_weights(seed):
    trained = train(Network((21,), regularisation="bayesian"), *sample(40, 0.1, seed), seed)
    assert trained.effective_parameters < 40 < len(trained.weights)
    assert error_on_new_rows(trained) < 0.3


def test_evidence_fits_exact_data_closely():
    assert error_on_new_rows(train(Network(regularisation="bayesian"), *sample(300, 0))) < 0.01


def test_early_stopping_keeps_the_best_epoch():
    inputs, response = sample(60, 0.7)
    units = np.arange(60) // 3
    held = validation_rows(units, seed=0)

    def error(trained):
        return np.mean((trained.predict(inputs[held]) - response[held]) ** 2)

    stopped = Network(regularisation="early_stopping").train(inputs, response, units, 0)
    path = [train(Network(max_epochs=epoch + 1), inputs[~held], response[~held]) for epoch in range(stopped.epochs)]
    assert error(stopped) == min(map(error, path)) < error(path[-1])


@pytest.mark.parametrize("regularisation", REGULARISATIONS)
@pytest.mark.parametrize("rows", [2, 5, 50])
def test_constant_data_give_a_constant(regularisation, rows):
    trained = train(Network(regularisation=regularisation, decay=0), np.zeros((rows, 2)), np.zeros(rows))
    np.testing.assert_allclose(trained.predict(np.zeros((3, 2))), 0, atol=1e-3)


@pytest.mark.parametrize("regularisation", REGULARISATIONS)
def test_the_seed_decides_the_result(regularisation):
    inputs, response = sample(100, 0.2)
    network = Network(regularisation=regularisation, max_epochs=15)
    first, again, other = (train(network, inputs, response, seed) for seed in (1, 1, 2))
    assert np.array_equal(first.predict(inputs), again.predict(inputs))
    assert not np.array_equal(first.predict(inputs), other.predict(inputs))
    assert first.epochs <= 15
    assert first.predict(inputs.astype(np.float32)).dtype == np.float64


@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": ()},
        {"hidden": (2, 2, 2, 2)},
        {"hidden": (0,)},
        {"activations": ("relu",)},
        {"activations": ("tanh", "tanh")},
        {"regularisation": "dropout"},
        {"decay": -1},
        {"max_epochs": 0},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        Network(**settings)


@pytest.mark.parametrize("response", [[1.0], [1.0, np.nan]])
def test_unusable_rows_fail_with_a_reason(response):
    with pytest.raises(FitError):
        train(Network(), np.ones((len(response), 2)), np.array(response))
