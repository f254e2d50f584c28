"""The types of the options that name outputs."""

import os
import re
from pathlib import Path
from typing import Any

import click

from nextterm.compressing import ENDINGS
from nextterm.core import InputError
from nextterm.files import STANDARD_STREAM, refuse_unwritable

_OTHER_FORMAT = re.compile(
    r"\.(tar(\.\w+)?|t[gx]z|tbz2?|7z|rar|lz4|lzma|br|xlsx?|ods|parquet)$", re.IGNORECASE
)


class _Output(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not os.fspath(value):
            self.fail("the name is empty", param, ctx)
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        if path == STANDARD_STREAM and os.fspath(value) != "-":
            path = path.absolute()  # `./-` is a file, and Path drops the dot
        if path == STANDARD_STREAM and self.dir_okay:
            self.fail("standard output is no folder", param, ctx)
        if self.file_okay and (ending := _OTHER_FORMAT.search(path.name)):
            raise InputError(f"{path}: {ending[0]} is not written; use plain text, or {', '.join(ENDINGS)}")
        refuse_unwritable(path)
        return path


OUTPUT_FILE = _Output(dir_okay=False, readable=False, allow_dash=True)
OUTPUT_FOLDER = _Output(file_okay=False, readable=False)
