"""What an index holds, as plain collections that can be added to and compared."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from nextterm.lookup.corrections import Entry, mark, outdated
from nextterm.lookup.index import A_NUMBER, Index, Known, stored_text


def precedence(label: str) -> tuple[bool, str]:
    """Equal sequences are stored once, and shown under the lowest A-number if they have one."""
    return not A_NUMBER.fullmatch(label), label


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


@dataclass
class Catalogue:
    """`entries` are pairs of a label and a text of terms. `names` are by label. `marks` tie entries to files."""

    entries: set[Entry] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)
    marks: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, index: Index) -> Catalogue:
        index.file.verify()
        unshown = index.unshown()
        catalogue = cls(
            {(label, index.text(source)) for label, source in unshown["labels"]}, unshown["names"]
        )
        if "file_marks" in index.arrays:
            catalogue.marks = set(index.arrays["file_marks"].tolist())
        for source in range(len(index)):
            label, name = index.title(source)
            catalogue.entries.add((label, index.text(source)))
            if name:
                catalogue.names[label] = name
        return catalogue

    def add(self, known: Iterable[Known]) -> set[Entry]:
        """Returns the entries that were corrected, and so are gone."""
        files = defaultdict[str, set[Entry]](set)
        for each in known:
            label = _one_line(each.label)
            if text := stored_text(each.terms):
                files[each.file].add((label, text))
            # A name that comes without terms is from the OEIS's own list, so it replaces any other.
            if (name := _one_line(each.name)) and not (each.terms and label in self.names):
                self.names[label] = name
        named = {file: entries for file, entries in files.items() if file}
        gone = outdated(self.entries, self.marks, named)
        self.entries -= gone
        self.entries.update(*files.values())
        for file, entries in named.items():
            self.marks -= {mark(file, entry) for entry in gone}
            self.marks |= {mark(file, entry) for entry in entries}
        self._drop_shorter_copies()
        return gone

    def _drop_shorter_copies(self) -> None:
        """Leaves out a sequence if another of the same label starts with it."""
        ordered = sorted((label, text + b",") for label, text in self.entries)
        self.entries -= {
            (label, text[:-1])
            for (label, text), (next_label, next_text) in pairwise(ordered)
            if label == next_label and next_text.startswith(text)
        }
