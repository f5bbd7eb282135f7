"""This machine: its own addresses, and the memory and cores that a container leaves to this process."""

import ipaddress
import math
from collections.abc import Iterator
from pathlib import Path

import psutil

from catclust.runtime import thread_count

ROOT = Path("/")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def memory(root: Path = ROOT) -> int:
    limits = [*_values(root, "", "memory.max"), *_values(root, "memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit != "max")])


def cores(root: Path = ROOT) -> int:
    first_version = zip(
        _values(root, "cpu", "cpu.cfs_quota_us"), _values(root, "cpu", "cpu.cfs_period_us"), strict=False
    )
    quotas = [*(value.split() for value in _values(root, "", "cpu.max")), *first_version]
    allowed = [math.ceil(int(quota) / int(period)) for quota, period in quotas if quota not in ("max", "-1")]
    return min([thread_count(), *allowed])


def _values(root: Path, controller: str, name: str) -> Iterator[str]:
    """A setting of this process's control group and of those above it. Version 2 names no controller."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controller in controllers.split(","):
            for folder in (Path(group), *Path(group).parents):
                path = root / "sys/fs/cgroup" / controller / folder.relative_to("/") / name
                if path.exists():
                    yield path.read_text().strip()
