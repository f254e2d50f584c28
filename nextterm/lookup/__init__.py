"""An index of known sequences, and the search for a sequence's end inside them."""

from nextterm.lookup.build import build_index
from nextterm.lookup.index import Index, Known

__all__ = ["Index", "Known", "build_index"]
