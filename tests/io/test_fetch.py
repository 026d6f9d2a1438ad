"""Downloads, against a server and a package folder of the tests' own."""

import hashlib
import threading
import zipfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import get_context

import pytest

from svmcrf.errors import InputError
from svmcrf.io.datasets import fetch as fetching
from svmcrf.io.datasets.catalogue import DataFile
from svmcrf.io.datasets.fetch import fetch

CONTENT = bytes(range(256)) * 400


def describe(path, content, address):
    return DataFile(path, len(content), hashlib.sha256(content).hexdigest(), address)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/silent":
            self.server.closing.wait()
            return
        self.send_response(404 if self.path == "/missing" else 200)
        if self.path == "/cut":
            self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {"/cut": CONTENT[:999], "/corrupt": CONTENT[::-1], "/page": b"<html>Sign in"}
        with suppress(OSError):
            self.wfile.write(bodies.get(self.path, CONTENT))
            while self.path == "/endless":
                self.wfile.write(CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.closing = [], threading.Event()
        root = f"http://127.0.0.1:{server.server_port}"
        server.file = lambda name: describe("set/file.bin", CONTENT, f"{root}/{name}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def put(folder, content):
    (folder / "set").mkdir(parents=True)
    (folder / "set/file.bin").write_bytes(content)


def test_a_download_is_cached(server, tmp_path):
    for _ in range(2):
        assert fetch(server.file("good"), tmp_path, None).read_bytes() == CONTENT
    assert server.requests == ["/good"]


def test_a_damaged_copy_is_replaced(server, tmp_path):
    put(tmp_path, CONTENT[::-1])
    assert fetch(server.file("good"), tmp_path, None).read_bytes() == CONTENT


@pytest.mark.parametrize("fault", ["missing", "cut", "corrupt", "page", "endless", "silent"])
def test_a_bad_download_is_refused_and_not_cached(server, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(fetching, "SILENCE_SECONDS", 0.2)
    file = server.file(fault)
    with pytest.raises(InputError) as refusal:
        fetch(file, tmp_path, None)
    for fact in (file.sha256, file.address, str(tmp_path / file.path)):
        assert fact in str(refusal.value)
    assert not list(tmp_path.iterdir())


def test_a_slow_download_is_given_up(server, tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "TOTAL_SECONDS", -1)
    with pytest.raises(InputError, match="took over"):
        fetch(server.file("good"), tmp_path, None)


def test_the_folder_comes_before_the_mirror_and_the_mirror_replaces_the_network(server, tmp_path):
    file, folder, mirror = server.file("good"), tmp_path / "data", tmp_path / "mirror"
    put(mirror, CONTENT)
    assert fetch(file, folder, mirror) == mirror / file.path
    (mirror / file.path).write_bytes(CONTENT[::-1])
    with pytest.raises(InputError, match="SVMCRF_DATA_MIRROR"):
        fetch(file, folder, mirror)
    put(folder, CONTENT)
    assert fetch(file, folder, mirror) == folder / file.path
    assert server.requests == []


def test_jobs_may_download_at_once(server, tmp_path):
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        jobs = [pool.submit(fetch, server.file("good"), tmp_path, None) for _ in range(3)]
        assert all(job.result().read_bytes() == CONTENT for job in jobs)
    assert [path.name for path in (tmp_path / "set").iterdir()] == ["file.bin"]


def test_a_wheel_comes_through_pip(tmp_path, monkeypatch):
    wheel = tmp_path / "letters-1.0-cp36-cp36m-win_amd64.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("letters-1.0.dist-info/METADATA", "Name: letters\nVersion: 1.0\n")
        archive.writestr("letters-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    file = describe(f"ocr/{wheel.name}", wheel.read_bytes(), "letters==1.0")
    with pytest.raises(InputError, match="pip download failed"):
        fetch(replace(file, address="letters==2.0"), tmp_path / "data", None)
    assert fetch(file, tmp_path / "data", None).read_bytes() == wheel.read_bytes()
