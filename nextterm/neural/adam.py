"""AdamW for the small networks that learn on NumPy, where loading Keras would take longer than learning."""

from collections.abc import Sequence

import numpy as np


class Adam:
    """Changes `weights` in place. `forgetting` is the share of each step in the mean square of the gradients."""

    def __init__(
        self, weights: Sequence[np.ndarray], forgetting: float, floor: float, decay: float = 0
    ) -> None:
        self.weights, self.forgetting, self.floor, self.decay = weights, forgetting, floor, decay
        self.moments = [(np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
        self.steps = 0

    def step(self, gradients: Sequence[np.ndarray], rate: float) -> None:
        self.steps += 1
        filled = 1 - (1 - self.forgetting) ** self.steps
        for weight, gradient, (speed, energy) in zip(self.weights, gradients, self.moments, strict=True):
            speed += 0.1 * (gradient - speed)
            energy += self.forgetting * (gradient**2 - energy)
            weight -= rate * (speed / (np.sqrt(energy / filled) + self.floor) + self.decay * weight)
