"""One member's own answers, and their score."""

from collections.abc import Sequence
from typing import NamedTuple

from nextterm.core import Terms
from nextterm.experiment.candidates import Stored, in_shards
from nextterm.experiment.members import weights_in_use
from nextterm.experiment.seen import Exposure
from nextterm.experiment.workspace import Workspace
from nextterm.ranking.features import Merged
from nextterm.ranking.ranker import Ranker, first_choice, mode


class Solo(NamedTuple):
    accuracy: float
    scored_on: str


def choices(
    stored: Stored, part: str, ranker: Ranker | None, numbered: tuple[int, Sequence[Terms]]
) -> list[int]:
    """For a shard, as `nextterm batch` would choose, or in the member's own order if the ranker does not know it."""
    number, rows = numbered
    table = stored.table(part, number)
    if ranker and stored.record.member in ranker.members:
        ranked = ranker.rank(Merged(rows, {stored.record.member: table}))
        return [first_choice(terms, each).value for terms, each in zip(rows, ranked)]
    firsts = table.firsts()
    return [table.values[firsts[at]] if at in firsts else mode(terms) for at, terms in enumerate(rows)]


def solo_score(workspace: Workspace, stored: Stored, part: str, ranker: Ranker | None = None) -> Solo | None:
    """On the rows that neither the member's weights nor the ranker has seen, if there are any."""
    weights = weights_in_use(workspace, {stored.record.member: stored})
    exposure = Exposure(workspace, weights | ({"ranker": ranker.description} if ranker else {}))
    if part not in stored.record.rows or not (answers := exposure.answers(part)):
        return None
    rows, right = workspace.benchmark.rows(part), 0
    for number, keys in enumerate(in_shards(list(rows))):
        if not answers.keys().isdisjoint(keys):
            chosen = choices(stored, part, ranker, (number, [rows[key] for key in keys]))
            right += sum(value == answers.get(key) for key, value in zip(keys, chosen))
    kind = f"{part} rows that its weights may have seen" if exposure.unrecorded else f"unseen {part} rows"
    return Solo(right / len(answers), f"{len(answers):,} {kind}")
