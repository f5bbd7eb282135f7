"""Other people's public data, which the repository cannot hold. Tests that need it skip without it."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared_file(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not beside the checkout")
    return FOLDER / name
