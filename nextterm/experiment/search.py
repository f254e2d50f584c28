"""Chooses the ranker's settings by searching a grammar of them."""

from nextterm.experiment.ensembling import Ensemble
from nextterm.grammar import Float, Int, RnnWalker, build, build_grammar, optimize
from nextterm.progress import note
from nextterm.ranking.fitting import Settings

RULES = """
    settings = "Settings(trees=" trees ", leaves=" leaves ", learning_rate=" rate rest
    rest = ", least_in_leaf=" least ", feature_share=" share ")"
"""
TYPES: dict[str, Int | Float] = {
    "trees": Int(150, 700),
    "leaves": Int(15, 127),
    "rate": Float(0.03, 0.15, log=True),
    "least": Int(20, 400),
    "share": Float(0.1, 0.6),
}


def search_settings(ensemble: Ensemble, count: int) -> Settings:
    """The best of `count` settings by cross-validated accuracy, or the default ones if none beats them."""

    def accuracy(settings: Settings) -> float:
        score = ensemble.cross_validated_accuracy(settings)
        note(f"{score:.4f}  {settings}")
        return score

    names = {"Settings": Settings}
    to_beat, walker = (
        accuracy(Settings()),
        RnnWalker(build_grammar(RULES, types=TYPES), batch_size=5, random_state=0),
    )
    text, score = optimize(lambda text: accuracy(build(text, names)), walker, count).best
    return build(text, names) if score > to_beat else Settings()
