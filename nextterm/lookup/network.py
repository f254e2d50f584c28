"""A small network that gives each of a row's options a logit. "None of them" has logit 0."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.pretrained import bundled

CHECKPOINT_KIND = "the look-up's scorers"


@dataclass(frozen=True)
class Network:
    """One hidden layer. Each kind of view has its own biases: `kinds` in that layer, `trust` at the end."""

    inputs: np.ndarray
    kinds: np.ndarray
    outputs: np.ndarray
    trust: np.ndarray

    @classmethod
    def load(cls, name: str, path: Path | None = None) -> Network:
        stored = Checkpoint.load(path or bundled("lookup"), CHECKPOINT_KIND).arrays
        return cls(*(stored[f"{name}.{field}"] for field in cls.__dataclass_fields__))

    def logits(self, features: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        # einsum adds in one order whatever the number of rows. BLAS does not.
        hidden = np.maximum(np.einsum("if,fh->ih", features, self.inputs) + self.kinds[kinds], 0)
        return (hidden * self.outputs).sum(axis=1) + self.trust[kinds]
