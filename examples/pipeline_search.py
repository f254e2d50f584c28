"""Searches scikit-learn pipelines for the best accuracy on the digits data.

python examples/pipeline_search.py --iterations 30 --walker rnn
"""

from collections.abc import Callable
from functools import partial

import click
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from nextterm.grammar import Float, Int, RandomWalker, RnnWalker, Walker, build, build_grammar, optimize

RULES = """
    pipeline = "make_pipeline(" (step ", ")* estimator ")"
    step = pca / select
    pca = "PCA(n_components=" components ", random_state=0)"
    select = "SelectFromModel(" forest ")"
    estimator = forest / logistic
    forest = "RandomForestClassifier(30, max_depth=" depth ", max_features=" share ", random_state=0)"
    logistic = "StandardScaler(), LogisticRegression(C=" strength ", max_iter=500)"
"""
TYPES: dict[str, Int | Float] = {
    "components": Int(2, 40),
    "depth": Int(2, 16),
    "share": Float(0.05, 0.5),
    "strength": Float(0.01, 10, log=True),
}
PARTS = (make_pipeline, PCA, SelectFromModel, RandomForestClassifier, LogisticRegression, StandardScaler)
NAMES = {part.__name__: part for part in PARTS}
WALKERS: dict[str, Callable[..., Walker]] = {"random": RandomWalker, "rnn": partial(RnnWalker, batch_size=5)}


@click.command(context_settings={"show_default": True})
@click.option("--iterations", type=click.IntRange(1), default=20, help="How many pipelines to score.")
@click.option("--walker", "kind", type=click.Choice(WALKERS), default="random")
@click.option("--seed", default=0)
def main(iterations: int, kind: str, seed: int) -> None:
    """Print the best pipelines by accuracy in three folds."""
    images, labels = load_digits(return_X_y=True)

    def accuracy(text: str) -> float:
        # Some pipelines ask PCA for more components than are left. They raise, and the search goes on.
        return cross_val_score(build(text, NAMES), images, labels, cv=3, error_score="raise").mean()

    grammar = build_grammar(RULES, types=TYPES)
    walker = WALKERS[kind](grammar, max_depth=5, random_state=seed)
    trials = optimize(accuracy, walker, iterations)
    scored = [(score, text) for text, score in zip(*trials) if text not in trials.errors]
    for score, text in sorted(scored, reverse=True)[:5]:
        print(f"{score:.4f}  {text}")
    print(f"{len(trials.errors)} of {len(trials.strings)} pipelines failed")


if __name__ == "__main__":
    main()
