"""PostgreSQL and Dask for tests, on loopback. Tests that need them skip where they are absent."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.service.processes import CATCLUST, Process, environment


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self):
        self._psycopg = pytest.importorskip("psycopg")
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), shutil.which("pg_ctl")]
        if not any(found):
            pytest.skip("PostgreSQL is not installed")
        self._programs = Path(next(filter(None, found))).parent
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="catclust-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port, self._numbers = free_port(), itertools.count()
        self._run("initdb", "-U", "catclust", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-c listen_addresses=127.0.0.1 -p {self._port} -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self):
        """As a crash would, with no checkpoint."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        """The URL of an empty database."""
        name, server = f"test{next(self._numbers)}", f"postgresql://catclust@127.0.0.1:{self._port}"
        with self._psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd=self._folder, capture_output=True)


class Cluster:
    """A scheduler and two machines. Give `settings` to each `Server` that is to join them."""

    def __init__(self, folder, postgres, **settings):
        pytest.importorskip("distributed")
        port = free_port()
        self.settings = {
            "data_dir": folder / "data",
            "database_url": postgres.new_database(),
            "scheduler": f"tcp://127.0.0.1:{port}",
            "workers": 2,
            "lease_seconds": 3,
        } | settings
        env = environment(**self.settings)
        dask = [
            str(Path(sys.executable).parent / "dask"),
            "scheduler",
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
        ]
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = Process([*dask, *quiet], folder / "scheduler.log", env)
        self.machines = [
            Process([CATCLUST, "worker"], folder / f"machine{number}.log", env) for number in (1, 2)
        ]

    def __enter__(self):
        try:
            for process in (self.scheduler, *self.machines):
                process.start()
            for machine in self.machines:
                machine.wait_for_output("joined the cluster")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in (*self.machines, self.scheduler):
            process.stop(signal.SIGKILL)
