"""What a result says about itself: assumptions made and columns left out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """Something that was assumed or that limits the result. `code` is stable; `message` is for people."""

    code: str
    message: str


@dataclass(frozen=True)
class ExcludedColumn:
    """A column that took no part in the analysis, and why."""

    name: str
    reason: str
