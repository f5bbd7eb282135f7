"""Linear axes with round ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    """Maps `low` to the pixel `start`, and `high` to `end`."""

    low: float
    high: float
    start: float
    end: float
    step: float

    def at(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The pixel and the text of each."""
        first, last = math.ceil(self.low / self.step - 1e-9), math.floor(self.high / self.step + 1e-9)
        return [(self.at(n * self.step), self._text(n * self.step)) for n in range(first, last + 1)]

    def _text(self, value: float) -> str:
        for unit, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
            if value and max(-self.low, self.high) >= 10 * unit and self.step >= unit / 10:
                return f"{value / unit:,g}{suffix}"
        return f"{value:,.{max(0, -math.floor(math.log10(self.step) + 1e-9))}f}"


def axis_over(
    values: Iterable[float],
    start: float,
    end: float,
    *,
    ticks: int = 5,
    margin: float = 0.0,
    least_step: float = 0.0,
) -> Axis:
    """An axis that holds the values, and a share of their range to spare at each end."""
    known = list(values) or [0.0]
    low, high = min(known), max(known)
    if high - low <= 1e-9 * abs(high):
        low, high = (low - abs(low) / 10, high + abs(high) / 10) if high else (0.0, 1.0)
    spare = (high - low) * margin
    rough = max((high - low) / ticks, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough * 0.99)
    return Axis(low - spare, high + spare, start, end, step)
