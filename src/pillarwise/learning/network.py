"""A small neural network that can be taught, besides its data, which of two inputs must score higher."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.special import expit

from pillarwise.rock.arrays import Floats, Numbers

_KEPT = 250  # pairs, in each round of a monotone fit
_FIRST_STEPS = 1200  # of the optimiser, in the first round
_LATER_STEPS = 300


@dataclass(frozen=True)
class Order:
    """Pairs of inputs: the score of each `higher` must pass that of its `lower` by the `margin`.

    A pair's `lead` is added to the difference of its scores before that comparison.
    """

    lower: Floats
    higher: Floats
    margin: Floats
    lead: Floats

    def shortfall(self, network: "Network") -> Floats:
        """How far each pair falls short of its margin, as a share of it. Over 1, it is reversed."""
        ahead = network.score(self.higher) - network.score(self.lower) + self.lead
        return 1 - ahead / self.margin

    def worst(self, network: "Network", count: int) -> "Order":
        """The `count` pairs that fall furthest short."""
        rows = self.shortfall(network).argsort()[-count:]
        return Order(self.lower[rows], self.higher[rows], self.margin[rows], self.lead[rows])

    @classmethod
    def joined(cls, *orders: "Order") -> "Order":
        return cls(
            lower=np.concatenate([order.lower for order in orders]),
            higher=np.concatenate([order.higher for order in orders]),
            margin=np.concatenate([order.margin for order in orders]),
            lead=np.concatenate([order.lead for order in orders]),
        )


@dataclass(frozen=True)
class Network:
    """Each layer is a matrix whose last row is its bias. Hidden layers are tanh.

    The output of a `share` is the logistic function of its score, and so lies between 0 and 1.
    """

    centre: Floats
    scale: Floats
    layers: list[Floats]
    share: bool = False

    @classmethod
    def untrained(cls, inputs: Floats, hidden: tuple[int, ...], share: bool, seed: int) -> Self:
        random = np.random.default_rng(seed)
        sizes = pairwise([inputs.shape[1], *hidden, 1])
        layers = [random.normal(0, (a + 1) ** -0.5, (a + 1, b)) for a, b in sizes]
        return cls(inputs.mean(0), inputs.std(0), layers, share)

    def score(self, inputs: Floats) -> Floats:
        return _forward(self.layers, (inputs - self.centre) / self.scale)[-1][:, 0]

    def __call__(self, inputs: Floats) -> Floats:
        return np.asarray(expit(self.score(inputs))) if self.share else self.score(inputs)

    def to_dict(self) -> dict[str, Any]:
        layers = [layer.round(6).tolist() for layer in self.layers]
        return vars(self) | {
            "centre": self.centre.tolist(),
            "scale": self.scale.tolist(),
            "layers": layers,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        layers = [np.array(layer) for layer in stored["layers"]]
        return cls(np.array(stored["centre"]), np.array(stored["scale"]), layers, stored["share"])

    def trained(
        self,
        inputs: Floats,
        outputs: Floats,
        order: Order,
        usual_error: Numbers,
        penalty: float,
        steps: int,
    ) -> Self:
        """The network after so many more `steps` of fitting to the outputs and to the `order`.

        It is least squares for errors up to about `usual_error`, and least absolute error beyond.
        The `penalty` is on the squares of the weights.
        """
        from scipy.optimize import minimize

        x: Any = np.concatenate([inputs, order.lower, order.higher])
        x = ((x - self.centre) / self.scale).astype(np.float32)
        count = len(inputs)
        ends = np.cumsum([layer.size for layer in self.layers])[:-1]

        def unpacked(flat: Any) -> list[Floats]:
            return [
                part.reshape(like.shape)
                for part, like in zip(np.split(flat, ends), self.layers, strict=True)
            ]

        def cost(flat: Floats) -> tuple[float, Floats]:
            layers = unpacked(flat.astype(np.float32))
            *below, top = _forward(layers, x)
            fitted = top[:count, 0]
            lower, higher = top[count:, 0].reshape(2, -1)
            fitted = expit(fitted) if self.share else fitted
            errors = (fitted - outputs) / usual_error
            misfit = np.sqrt(1 + errors**2)
            short = (1 - (higher - lower + order.lead) / order.margin).clip(0)
            disorder = np.sqrt(1 + short**2)
            by_fit = errors / misfit / usual_error * (fitted * (1 - fitted) if self.share else 1)
            by_order = short / disorder / order.margin
            slope = np.concatenate([by_fit, by_order, -by_order], dtype=np.float32)[:, None]
            gradients = []
            for layer, values in zip(layers[::-1], below[::-1], strict=True):
                gradients += [slope.sum(0), (values.T @ slope).ravel()]
                slope = np.asarray(slope @ layer[:-1].T * (1 - values**2), np.float32)
            total = misfit.sum() + disorder.sum() + penalty * flat @ flat / 2
            return total, np.concatenate(gradients[::-1]) + penalty * flat

        limits = {"maxiter": steps, "maxfun": 2 * steps, "maxcor": 20, "ftol": 0}
        start = np.concatenate(self.layers, axis=None)
        best = minimize(cost, start, jac=True, method="L-BFGS-B", options=limits).x
        return replace(self, layers=unpacked(best))


def monotone_fit(
    network: Network,
    inputs: Floats,
    outputs: Floats,
    pairs: Callable[[int], Order],
    usual_error: Numbers,
    penalty: float,
    rounds: int,
) -> Network:
    """Each round draws fresh `pairs`, and adds those nearest to the wrong order to the fit.

    That goes on until none is wrong, or the rounds run out.
    """
    order = pairs(0).worst(network, 1)
    for round_ in range(1, rounds + 1):
        steps = _FIRST_STEPS if round_ == 1 else _LATER_STEPS
        network = network.trained(
            inputs, outputs, order, usual_error=usual_error, penalty=penalty, steps=steps
        )
        fresh = pairs(round_)
        if round_ >= rounds / 3 and fresh.shortfall(network).max() < 1:
            break
        order = Order.joined(order, fresh.worst(network, _KEPT))
    return network


def _forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The values at every layer, from the inputs to the score."""
    values = [inputs]
    for layer in layers[:-1]:
        values.append(np.tanh(values[-1] @ layer[:-1] + layer[-1]))
    return [*values, values[-1] @ layers[-1][:-1] + layers[-1][-1]]
