import subprocess
import sys

import catclust

CALLER = """
from catclust.compiling import kernel
from kernels.callee import value

@kernel
def call():
    return value()
"""
CALLEE = """
from catclust.compiling import kernel

@kernel
def value():
    return {}
"""


def test_the_public_surface():
    analyses = [
        "assign",
        "cluster",
        "cluster_variables",
        "compare",
        "distances",
        "evaluate",
        "experiment",
        "segment",
    ]
    assert set(catclust.__all__) == {*analyses, "generate", "read", "running", "InputError", "LimitError"}


def test_a_cached_kernel_notices_a_change_in_one_that_it_calls(tmp_path):
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels" / "caller.py").write_text(CALLER)
    command = [sys.executable, "-c", "from kernels.caller import call; print(call())"]
    for value in (1, 22):
        (tmp_path / "kernels" / "callee.py").write_text(CALLEE.format(value))
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
