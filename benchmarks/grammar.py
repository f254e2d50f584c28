"""How many evaluations RnnWalker needs to reach the best score that RandomWalker finds with its whole budget."""

import math
import statistics
from collections.abc import Callable
from itertools import accumulate

import click
import numpy as np

from nextterm.grammar import Float, Grammar, Int, RandomWalker, RnnWalker, build, build_grammar, optimize

Task = tuple[Grammar, int, Callable[[str], float]]  # with the greatest depth, and a loss


def curve_fitting() -> Task:
    """An expression close to x^3 + x^2 + x + sin(x) on [-2, 2], by root mean square error."""
    rules = """
        sum = term (("+" / "-") term)*
        term = factor ("*" factor)*
        factor = "x" / digit / (("sin" / "cos" / "exp") "(" sum ")")
    """
    x = np.linspace(-2, 2, 20)
    names = {"x": x, "sin": np.sin, "cos": np.cos, "exp": np.exp}

    def error(text: str) -> float:
        with np.errstate(all="ignore"):
            return np.sqrt(np.mean((build(text, names) - (x**3 + x**2 + x + np.sin(x))) ** 2))

    return build_grammar(rules, types={"digit": Int(1, 5)}), 8, error


def model_settings() -> Task:
    """Kernel ridge regression on scikit-learn's diabetes data: columns, kernel and penalty by held-out error."""
    from sklearn.datasets import load_diabetes

    inputs, outputs = load_diabetes(return_X_y=True)
    inputs, outputs = inputs[:300] / inputs.std(axis=0), (outputs[:300] - outputs.mean()) / outputs.std()
    rules = f"""
        model = "ridge(" kernel "([" {' ", " '.join(["weight"] * 10)} "], " width "), " penalty ")"
        weight = "0" / "0.5" / "1"
        kernel = "linear" / "quadratic" / "gaussian"
    """

    def linear(weights: list[float], width: float) -> np.ndarray:
        scaled = inputs * weights / width
        return scaled @ scaled[:150].T

    def gaussian(weights: list[float], width: float) -> np.ndarray:
        squares = ((inputs * weights / width) ** 2).sum(axis=1)
        return np.exp(2 * linear(weights, width) - squares[:, None] - squares[:150])

    def ridge(kernel: np.ndarray, penalty: float) -> float:
        fitted = np.linalg.solve(kernel[:150] + penalty * np.eye(150), outputs[:150])
        return np.mean((kernel[150:] @ fitted - outputs[150:]) ** 2)

    names = {"ridge": ridge, "linear": linear, "gaussian": gaussian}
    names["quadratic"] = lambda *settings: (1 + linear(*settings)) ** 2
    types = {"width": Float(0.3, 30, log=True), "penalty": Float(0.001, 100, log=True)}
    return build_grammar(rules, types=types), 3, lambda text: build(text, names)


@click.command(context_settings={"show_default": True})
@click.option("--seeds", default=10)
@click.option("--budget", default=500, help="RandomWalker's evaluations. RnnWalker gets half.")
def main(seeds: int, budget: int) -> None:
    for task in (curve_fitting, model_settings):
        grammar, depth, loss = task()
        curves = []
        for kind, count in ((RandomWalker, budget), (RnnWalker, budget // 2)):
            walker, runs = kind(grammar, max_depth=depth), []
            for seed in range(seeds):
                walker.reset(seed)
                runs.append(accumulate(optimize(loss, walker, count, maximize=False).scores, min))
            curves.append([statistics.median(bests) for bests in zip(*runs)])
        chance, learnt = curves
        needed = next((count for count, best in enumerate(learnt, 1) if best <= chance[-1]), math.inf)
        print(
            f"{task.__name__}: median best loss {chance[-1]:.4f} after {budget} random evaluations, "
            f"{learnt[-1]:.4f} after {budget // 2} of RnnWalker, which draws level after {needed}"
        )


if __name__ == "__main__":
    main()
