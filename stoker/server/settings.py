"""How a server is set up. It comes from the environment, so that `streamlit run` has it too."""

import os
from pathlib import Path
from typing import Annotated, Self

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field

from engine.base.options import build
from engine.base.schema import Frozen


class Settings(Frozen):
    data_dir: Path = user_data_path("stoker", appauthor=False)
    backup_dir: Path | None = None
    names: Annotated[tuple[str, ...], BeforeValidator(lambda text: text.lower().split())] = ()
    """The host names that browsers use, besides the machine's own."""
    workers: int | None = Field(None, ge=1, le=256)
    scheduler: str = ""

    @classmethod
    def load(cls) -> Self:
        given = {name: os.environ.get(variable(name)) for name in cls.model_fields}
        return build(cls, {name: value for name, value in given.items() if value})


def variable(name: str) -> str:
    return f"STOKER_{name.upper()}"
