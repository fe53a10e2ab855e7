"""ANFIS (Jang 1993): least squares for the rules' consequents, gradient steps for their memberships."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from scipy.linalg import lapack

from forest_core.errors import FitError
from forest_core.models.anfis.memberships import SHAPES, Memberships
from forest_core.models.anfis.sugeno import Firing, chunks, rule_grid
from forest_core.models.contract import Trained
from forest_core.models.splits import sample_rows, split_units, validation_rows
from forest_core.models.stored import Floats, unstored

MOST_RULES = 250
MOST_MEMBERSHIPS = 9
FEWEST_ROWS = 10
ROWS_AT_ONCE = 4096
RIDGES = 10.0 ** np.arange(3, -4.5, -0.5)
RIDGE_FOLDS = 5
COMMON_RIDGE = 2.0  # worth two rows: it steadies collinear inputs in a small group and is lost in a large one
LEAST_PROGRESS = 1e-3


@dataclass(frozen=True, kw_only=True)
class TrainedAnfis(Trained, kind="anfis"):
    memberships: Memberships
    consequents: Floats
    """For each rule, its intercept and then its slope on each input."""
    lowest: Floats
    highest: Floats
    trend: Floats
    """Slopes of the overall linear fit, which carry a prediction on beyond the training range."""
    initial_memberships: Memberships = unstored()
    ridge: float = unstored()
    training_rmse: np.ndarray = unstored()
    validation_rmse: np.ndarray = unstored()
    best_epoch: int = unstored()
    """Position in the two curves. Epoch 0 has the initial memberships."""

    def __post_init__(self) -> None:
        inputs, memberships, _ = self.memberships.parameters.shape
        if self.consequents.shape != (memberships**inputs, inputs + 1) or len(self.consequents) > MOST_RULES:
            raise ValueError("its rules do not match its memberships")

    @property
    def rules(self) -> np.ndarray:
        """For each rule, the membership that it takes from each input."""
        return rule_grid(*self.memberships.parameters.shape[:2])

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        inside = np.clip(inputs, self.lowest, self.highest)
        predicted = (inputs - inside) @ self.trend
        for rows in chunks(len(inputs), ROWS_AT_ONCE):
            predicted[rows] += Firing(self.memberships, inside[rows]).output(self.consequents)
        return predicted


@dataclass(frozen=True)
class Anfis:
    shape: str = "triangular"
    memberships_per_input: int = 2
    epochs: int = 100
    ridge: float | None = None
    """How hard the rules are pulled toward one common linear fit. None chooses it on held-out units."""
    patience: int | None = None
    """Stop once this many epochs have lowered the validation error by less than a thousandth."""
    step_size: float = 0.03

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> TrainedAnfis:
        self._require_feasible(*inputs.shape)
        lowest, highest = inputs.min(axis=0), inputs.max(axis=0)
        initial = Memberships.spanning(self.shape, lowest, highest, self.memberships_per_input)
        # A sample is enough to place a few dozen membership parameters; the final consequents use every row.
        sample = sample_rows(len(response), ROWS_AT_ONCE, seed)
        ridge = self.ridge
        if ridge is None:
            ridge = _choose_ridge(initial, inputs[sample], response[sample], units[sample], seed)
        held_out = validation_rows(units[sample], seed)
        sample = sample[np.argsort(held_out, kind="stable")]
        learning = self._learn(initial, inputs[sample], response[sample], int((~held_out).sum()), ridge)

        best, best_epoch, curves = initial, 0, []
        for epoch, (memberships, training_rmse, validation_rmse) in enumerate(islice(learning, self.epochs + 1)):
            curves.append((training_rmse, validation_rmse))
            if validation_rmse < curves[best_epoch][1]:
                best, best_epoch = memberships, epoch
            if self.patience and epoch >= self.patience:
                earlier_best = min(earlier for _, earlier in curves[: -self.patience])
                if curves[best_epoch][1] > (1 - LEAST_PROGRESS) * earlier_best:
                    break

        training_curve, validation_curve = np.transpose(curves)
        return TrainedAnfis(
            initial_memberships=initial,
            memberships=best,
            consequents=_fit_consequents(best, inputs, response, ridge),
            lowest=lowest,
            highest=highest,
            trend=_linear_slopes(inputs, response),
            ridge=ridge,
            training_rmse=training_curve,
            validation_rmse=validation_curve,
            best_epoch=best_epoch,
        )

    def _learn(
        self, memberships: Memberships, inputs: np.ndarray, response: np.ndarray, training_count: int, ridge: float
    ) -> Iterator[tuple[Memberships, float, float]]:
        """Each epoch's memberships, with their RMSE on the first `training_count` rows and on the rest."""
        training, validation = slice(training_count), slice(training_count, None)
        mean_gradient = mean_square = np.zeros_like(memberships.parameters)
        for epoch in count(1):
            firing = Firing(memberships, inputs)
            consequents = _solve(*firing.normal_equations(response, training), ridge, len(firing.terms))
            errors = firing.output(consequents) - response
            yield memberships, np.sqrt(np.mean(errors[training] ** 2)), np.sqrt(np.mean(errors[validation] ** 2))
            errors[validation] = 0
            gradient = firing.gradient(consequents, errors / training_count)
            # Adam's steps: centres, widths and steepnesses have gradients of very different sizes.
            mean_gradient = 0.9 * mean_gradient + 0.1 * gradient
            mean_square = 0.99 * mean_square + 0.01 * gradient**2
            direction = mean_gradient / (1 - 0.9**epoch) / (np.sqrt(mean_square / (1 - 0.99**epoch)) + 1e-8)
            memberships = memberships.moved(-self.step_size * direction)

    def _require_feasible(self, rows: int, inputs: int) -> None:
        if self.shape not in SHAPES:
            raise FitError(f"There is no membership shape {self.shape!r}. Choose from {', '.join(SHAPES)}.")
        if not 2 <= self.memberships_per_input <= MOST_MEMBERSHIPS:
            raise FitError(
                f"ANFIS takes 2 to {MOST_MEMBERSHIPS} memberships per input, not {self.memberships_per_input}."
            )
        if rows < FEWEST_ROWS or not inputs:
            raise FitError(f"ANFIS needs at least {FEWEST_ROWS} rows and one input; it has {rows} and {inputs}.")
        if (rules := self.memberships_per_input**inputs) > MOST_RULES:
            raise FitError(
                f"{inputs} inputs with {self.memberships_per_input} memberships each make {rules:,} rules, and ANFIS "
                f"takes at most {MOST_RULES}. Use fewer inputs or memberships."
            )


def _solve(products: np.ndarray, moments: np.ndarray, ridge: float, terms: int) -> np.ndarray:
    """Least squares that penalises departures from the mean rule, and lightly that rule. Overwrites `products`."""
    rules = len(moments) // terms
    same_term = np.einsum("rtst->rst", products.reshape(rules, terms, rules, terms))
    same_term -= ridge / rules - min(ridge, COMMON_RIDGE) / rules**2
    # The slight excess keeps the system definite when inputs are collinear or a rule never fires.
    products.flat[:: len(moments) + 1] += ridge + 1e-7
    _, solution, failed = lapack.dposv(products.T, moments, lower=True, overwrite_a=True)
    if failed or not np.isfinite(solution).all():
        raise FitError("The rules of ANFIS cannot be fitted to these inputs.")
    return solution.reshape(rules, terms)


def _fit_consequents(memberships: Memberships, inputs: np.ndarray, response: np.ndarray, ridge: float) -> np.ndarray:
    parts = (
        Firing(memberships, inputs[rows]).normal_equations(response[rows]) for rows in chunks(len(inputs), ROWS_AT_ONCE)
    )
    products, moments = next(parts)
    for more_products, more_moments in parts:
        products += more_products
        moments += more_moments
    return _solve(products, moments, ridge, inputs.shape[1] + 1)


def _choose_ridge(
    memberships: Memberships, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int
) -> float:
    """The strongest ridge within a standard error of the best on held-out units: small groups flatter weak ones."""
    folds = split_units(units if units.min() != units.max() else np.arange(len(units)), RIDGE_FOLDS, seed)
    parts = [
        Firing(memberships, inputs[folds == fold]).normal_equations(response[folds == fold])
        for fold in np.unique(folds)
    ]
    all_products, all_moments = (sum(each) for each in zip(*parts, strict=True))

    def held_out_loss(ridge: float, products: np.ndarray, moments: np.ndarray) -> float:
        """A fold's sum of squared errors, less that of its response."""
        solution = _solve(all_products - products, all_moments - moments, ridge, inputs.shape[1] + 1).ravel()
        return solution @ (products @ solution - 2 * moments)

    losses = []
    for ridge in RIDGES:
        losses.append([held_out_loss(ridge, *part) for part in parts])
        best = np.sum(losses, axis=1).argmin()
        if len(losses) > best + 2:
            break
    gaps = np.subtract(losses, losses[best])
    as_good = gaps.mean(axis=1) <= gaps.std(axis=1, ddof=1) / np.sqrt(len(parts))
    return float(RIDGES[as_good.argmax()])


def _linear_slopes(inputs: np.ndarray, response: np.ndarray) -> np.ndarray:
    centred = inputs - inputs.mean(axis=0)
    return np.linalg.solve(centred.T @ centred + 0.01 * np.eye(inputs.shape[1]), centred.T @ response)
