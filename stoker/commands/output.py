"""Results go to stdout, and progress to stderr. No text is read as markup."""

import json
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from engine.base.formatting import printable, quantity


class _Plain(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text), **options)


results = _Plain(markup=False, highlight=False, emoji=False, soft_wrap=True)
remarks = _Plain(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_table(frame: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for name, column in frame.items():
        justify = column.dtype.kind in "fi"
        table.add_column(str(name), justify="right" if justify else "left", overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*map(_cell, row))
    results.print(table, soft_wrap=False)


def _cell(value: str | float) -> str:
    if pd.isna(value):
        return ""
    return quantity(value, digits=4) if isinstance(value, float) else str(value)
