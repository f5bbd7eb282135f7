"""Runs an image's own entry point, command and health check, as its own user, in a chroot.

`.ci/image` calls this in new mount and network namespaces, so nothing outside can reach the server.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

SURVEY = Path(__file__).parents[1] / "examples/survey.csv"
KEY = "a-key-for-this-check"


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True)


def start(root, image, command, **options):
    settings = dict(entry.split("=", 1) for entry in image["Env"])
    settings |= {"CATCLUST_API_KEYS": f"check:{KEY}", "CATCLUST_LOG_LEVEL": "warning"}
    chroot = ["/usr/sbin/chroot", f"--userspec={image['User']}", root]
    return subprocess.Popen([*chroot, *command], env=settings, **options)


def call(path, body=None):
    request = urllib.request.Request(f"http://127.0.0.1:8000{path}", body, {"Authorization": f"Bearer {KEY}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
        return reply.read()


def kernels(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.nb?")}


def serve_and_cluster(root, image):
    """With an empty /tmp, as a new container has. Returns the seconds until it was healthy."""
    mount("-t", "tmpfs", "-o", "noexec,mode=1777", "tmpfs", root / "tmp")
    began = time.monotonic()
    server = start(root, image, [*image["Entrypoint"], *image["Cmd"]])
    try:
        while start(root, image, image["Healthcheck"]["Test"][1:], stderr=subprocess.DEVNULL).wait():
            assert server.poll() is None, "the server ended"
            assert time.monotonic() - began < 180, "the server never became healthy"
            time.sleep(0.1)
        seconds = time.monotonic() - began
        assert Path(f"/proc/{server.pid}").stat().st_uid != 0
        result = json.loads(call("/v1/clusterings?k=4&label_column=persona", SURVEY.read_bytes()))
        assert result["n_rows"] == 600
        assert result["cuts"][0]["criteria"]["ari"] > 0.5
        assert json.loads(call("/v1/segmentations?label_column=persona", SURVEY.read_bytes()))["k"] == 4
        assert b"<svg" in call(f"/v1/clusterings/{result['id']}/report.html")
        assert kernels(root / "tmp/kernels") == kernels(root / "opt/catclust/kernels") != {}, "it compiled"
    finally:
        server.terminate()
        server.wait(30)
    return seconds


def main(root, description):
    image = json.loads(description.read_text())["Docker"]["config"]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    mount("--bind", root, root)
    mount("--rbind", "/dev", root / "dev")
    mount("--rbind", "/proc", root / "proc")
    with tempfile.TemporaryDirectory() as volume:
        owner = (root / "data").stat()  # A new volume takes the owner of its folder in the image.
        os.chown(volume, owner.st_uid, owner.st_gid)
        mount("--bind", volume, root / "data")
        print(f"Writable root: healthy after {serve_and_cluster(root, image):.1f} s", flush=True)
        mount("-o", "remount,bind,ro", root)
        assert not os.access(root, os.W_OK)
        print(f"Read-only root: healthy after {serve_and_cluster(root, image):.1f} s", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
