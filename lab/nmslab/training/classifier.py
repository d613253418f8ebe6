"""A tiny neural network that tells objects from background, trained with each of three losses."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Flags, Floats, Indices, as_count, as_numbers
from nmslab.definitions.precision import all_point_ap, precision_recall
from nmslab.training.imbalance import hard_negatives

# Each kind of example is a round Gaussian cloud in two features: count, centre, spread.
OBJECTS = 50, (2.0, 2.0), 0.5
LOOK_ALIKES = 150, (2.8, 0.8), 0.6
PLAIN_BACKGROUND = 4800, (-1.0, -1.0), 1.0
HIDDEN_UNITS, STEPS, LEARNING_RATE = 8, 300, 0.05
NUDGE = 1e-3  # a step in a logit: small, but far above the rounding of a loss in float32

Loss = Callable[[Floats, Indices], ArrayLike]  # from probabilities and labels, each example's loss
Slopes = Callable[[Floats, Flags], Floats]  # the derivative of each example's loss by its logit
Weights = list[Floats]


class Predictions(NamedTuple):
    """A trained network's probabilities on held-out examples, with their true labels."""

    probabilities: Floats
    labels: Flags

    def curve(self) -> tuple[Floats, Floats]:
        """Precision and recall down the ranked examples."""
        return precision_recall(*self._ranked())

    def ap(self) -> float:
        """All-point AP."""
        return all_point_ap(*self._ranked())

    def counts(self, score_threshold: float) -> tuple[int, int]:
        """True and false positives among the examples that reach the threshold."""
        kept = self.labels[self.probabilities >= score_threshold]
        return int(kept.sum()), int((~kept).sum())

    def _ranked(self) -> tuple[Flags, np.ndarray, int]:
        return self.labels, np.argsort(-self.probabilities, kind="stable"), int(self.labels.sum())


def examples(rng: np.random.Generator, times: int = 1) -> tuple[Floats, Flags]:
    """Features and labels: one object to a hundred examples."""
    clouds = [
        rng.normal(centre, spread, (count * times, 2))
        for count, centre, spread in (OBJECTS, LOOK_ALIKES, PLAIN_BACKGROUND)
    ]
    features = np.vstack(clouds)
    return features, np.arange(len(features)) < len(clouds[0])


def cross_entropy_slopes(p: Floats, labels: Flags) -> Floats:
    """The slopes of cross-entropy, in which every example counts."""
    return p - labels


def mined_slopes(p: Floats, labels: Flags) -> Floats:
    """The slopes when only the objects count, and the three hardest negatives for each."""
    counted = labels.copy()
    counted[hard_negatives(p, labels)] = True  # a negative's loss rises with its p
    return cross_entropy_slopes(p, labels) * counted


def focal_slopes(p: Floats, labels: Flags, gamma: float = 2.0, alpha: float = 0.25) -> Floats:
    """The derivative of `focal_loss`."""
    p_t = np.where(labels, p, 1 - p)
    signed_alpha = np.where(labels, alpha, alpha - 1)
    return signed_alpha * (1 - p_t) ** gamma * (gamma * p_t * np.log(p_t) - (1 - p_t))


LOSSES: dict[str, Slopes] = {
    "cross-entropy": cross_entropy_slopes,
    "hard negatives": mined_slopes,
    "focal loss": focal_slopes,
}


def measured_slopes(loss: Loss, p: Floats, labels: Flags) -> Floats:
    """The slopes of any loss: how much it changes when every logit moves a little.

    That keeps the examples in their order, so a loss that selects among them selects the same.
    """
    p = p.clip(1e-6, 1 - 1e-6)
    higher, lower = (
        as_numbers(loss(p + move * p * (1 - p), labels.astype(np.intp)), "the loss's result")
        for move in (NUDGE, -NUDGE)
    )
    if not all(one.shape == p.shape and np.isfinite(one).all() for one in (higher, lower)):
        raise ValueError(
            "A loss must return one finite number for each example, not their sum or mean. "
            f"For {len(p)} examples, this one returns {higher!r:.60}."
        )
    return np.subtract(higher, lower, dtype=np.float64) / (2 * NUDGE)


def sigmoid(logits: Floats) -> Floats:
    """Any number, squeezed to between 0 and 1."""
    return 1 / (1 + np.exp(-np.maximum(logits, -700)))  # below that, exp overflows


def forward(weights: Weights, features: Floats) -> tuple[Floats, Floats]:
    """The hidden layer, and each example's probability of being an object."""
    first, first_bias, second, second_bias = weights
    hidden = np.tanh(features @ first + first_bias)
    return hidden, sigmoid(hidden @ second + second_bias)


def gradients(weights: Weights, features: Floats, labels: Flags, slopes: Slopes) -> Weights:
    """The gradient of the summed loss, by the chain rule."""
    hidden, p = forward(weights, features)
    at_output = slopes(p, labels)
    at_hidden = np.outer(at_output, weights[2]) * (1 - hidden**2)
    return [features.T @ at_hidden, at_hidden.sum(axis=0), at_output @ hidden, at_output.sum()]


def adam(
    start: Weights, batches: Iterable[tuple[Floats, Flags]], slopes: Slopes, rates: Floats
) -> list[Weights]:
    """The weights at the start, and after each batch of features and labels, at its own rate.

    Adam's steps ignore the scale of the loss, so the same learning rates serve every loss.
    """
    history = [start]
    means, squares = ([np.zeros_like(weight) for weight in start] for _ in range(2))
    for step, ((features, labels), rate) in enumerate(zip(batches, rates, strict=True), start=1):
        weights = [weight.copy() for weight in history[-1]]
        for at, gradient in enumerate(gradients(weights, features, labels, slopes)):
            means[at] = 0.9 * means[at] + 0.1 * gradient
            squares[at] = 0.999 * squares[at] + 0.001 * gradient**2
            size = np.sqrt(squares[at] / (1 - 0.999**step)) + 1e-8
            weights[at] -= rate * means[at] / (1 - 0.9**step) / size
        history.append(weights)
    return history


def compare(seed: int, steps: int = STEPS) -> dict[str, Predictions]:
    """Train with each loss from the same weights on the same data, and test on fresh data."""
    rng = np.random.default_rng(seed)
    training, (features, labels) = examples(rng), examples(rng, times=4)
    shapes = (2, HIDDEN_UNITS), HIDDEN_UNITS, HIDDEN_UNITS, 1
    start = [rng.normal(0, 0.5, shape) for shape in shapes]
    batches, rates = [training] * as_count(steps, "steps"), np.full(steps, LEARNING_RATE)
    return {
        name: Predictions(forward(adam(start, batches, slopes, rates)[-1], features)[1], labels)
        for name, slopes in LOSSES.items()
    }


def typical_batch() -> tuple[Floats, Flags]:
    """Made-up probabilities from midway through training: objects, hard and easy background."""
    objects, hard = np.linspace(0.15, 0.85, 20), np.linspace(0.15, 0.7, 30)
    probabilities = np.concatenate([objects, hard, np.geomspace(0.002, 0.09, 5000)])
    return probabilities, np.arange(len(probabilities)) < len(objects)
