import re

import pytest

MISSING_TOOL = re.compile(r"not installed|could not import|on PATH")


def pytest_addoption(parser):
    parser.addoption(
        "--require-tools",
        action="store_true",
        help="fail a test that would be skipped for want of a program or a package",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_a_tool_is_missing((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_a_tool_is_missing((yield), collector.config)


def _failed_if_a_tool_is_missing(report, config):
    reason = report.longrepr[2] if report.skipped and isinstance(report.longrepr, tuple) else ""
    if config.getoption("require_tools") and MISSING_TOOL.search(reason):
        report.outcome, report.longrepr = "failed", f"--require-tools forbids this. {reason}"
    return report
