"""The `catclust` command. Each subcommand imports only what it needs."""

import argparse
import json
import socket
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from catclust_service.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser("catclust", description="Hierarchical clustering of categorical data.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {}
    for command in (serve, worker, warm, openapi):
        parsers[command.__name__] = commands.add_parser(command.__name__, help=command.__doc__)
        parsers[command.__name__].set_defaults(command=command)
    for name in ("serve", "worker"):
        parsers[name].add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (%(default)s)"
        )
    parsers["serve"].add_argument("--port", type=int, default=8000, help="0 picks a free one (%(default)s)")
    arguments = vars(parser.parse_args())
    try:
        arguments.pop("command")(**arguments)
    except KeyboardInterrupt:
        sys.exit(130)


def serve(host: str, port: int) -> None:
    """run the REST service"""
    from catclust_service.jobs.service import Service
    from catclust_service.problems import Problem

    settings = _settings()
    from catclust_service.api.access import is_loopback

    if not settings.tenant_by_key and not is_loopback(host):
        sys.exit(
            f"catclust: set CATCLUST_API_KEYS to listen on {host!r}. With no keys, only loopback is safe."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
        service = Service(settings)
    except (OSError, OverflowError, ValueError, Problem) as error:
        sys.exit(f"catclust: cannot start: {getattr(error, 'detail', error)}")
    from catclust_service.api.server import Server

    Server(service).run([listener])


def worker(host: str) -> None:
    """be one machine of a Dask cluster"""
    settings = _settings()
    if not settings.scheduler:
        sys.exit("catclust: set CATCLUST_SCHEDULER to the address of the Dask scheduler.")
    from catclust_service.jobs.cluster import work

    work(settings, host)


def warm() -> None:
    """compile the kernels now, so that the service starts quickly"""
    from catclust_service.jobs.warming import warm_up

    warm_up()


def openapi() -> None:
    """print the OpenAPI document"""
    from catclust_service.api.app import create_app

    print(json.dumps(create_app().openapi(), indent=2))


def _settings() -> "Settings":
    from pydantic import ValidationError

    from catclust_service import logs
    from catclust_service.settings import Settings

    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]  # Not the error's own text, which shows the values, and so the keys.
        place = f"CATCLUST_{str(first['loc'][0]).upper()}: " if first["loc"] else ""
        sys.exit(f"catclust: {place}{first['msg'].removeprefix('Value error, ')}.")
    logs.configure(settings.log_level)
    return settings
