"""The types of the arguments that name inputs and outputs."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from nextterm.compressing import ENDINGS
from nextterm.core import InputError
from nextterm.files import STANDARD_STREAM, refuse_unwritable

_OTHER_FORMAT = re.compile(
    r"\.(tar(\.\w+)?|t[gx]z|tbz2?|7z|rar|lz4|lzma|br|xlsx?|ods|parquet)$", re.IGNORECASE
)


def given_name(path: Path) -> str:
    """What the user called an input, which may since have been copied."""
    return click.get_current_context().meta.get(str(path), str(path))


@contextmanager
def _renaming(copy: Path, name: str) -> Iterator[None]:
    """Lets a message about the copy name what the user gave."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(str(copy), name)) from None


class _Input(click.Path):
    """A pipe or `-` is first copied to a file, as readers look at the start of an input and then read it again."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        is_standard = os.fspath(value) == "-"
        if ctx is None or not (is_standard or path.is_fifo() or path.is_socket()):
            return path.absolute() if path == STANDARD_STREAM else path
        import tempfile

        copy = Path(ctx.with_resource(tempfile.TemporaryDirectory()), "stdin" if is_standard else path.name)
        ctx.meta[str(copy)] = name = "standard input" if is_standard else str(path)
        ctx.with_resource(_renaming(copy, name))
        with (
            nullcontext(sys.stdin.buffer) if is_standard else path.open("rb") as stream,
            copy.open("wb") as file,
        ):
            shutil.copyfileobj(stream, file)
        return copy


class _Output(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not os.fspath(value):
            self.fail("the name is empty", param, ctx)
        if self.file_okay and os.fspath(value).endswith(("/", os.sep)):
            self.fail(f"{value} names a folder", param, ctx)
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        if path == STANDARD_STREAM and os.fspath(value) != "-":
            path = path.absolute()  # `./-` is a file, and Path drops the dot
        if path == STANDARD_STREAM and self.dir_okay:
            self.fail("standard output is no folder", param, ctx)
        if self.file_okay and (ending := _OTHER_FORMAT.search(path.name)):
            raise InputError(f"{path}: {ending[0]} is not written; use plain text, or {', '.join(ENDINGS)}")
        refuse_unwritable(path)
        return path


INPUT_FILE = _Input(exists=True, dir_okay=False, allow_dash=True)
INPUT_FILE_OR_FOLDER = _Input(exists=True, allow_dash=True)
OUTPUT_FILE = _Output(dir_okay=False, readable=False, allow_dash=True)
OUTPUT_FOLDER = _Output(file_okay=False, readable=False)
