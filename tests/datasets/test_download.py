"""Downloads, from a server of the test's own on the loopback address."""

import dataclasses
import hashlib
import http.server
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

import pooch
import pytest

from clustrd_py import DataError, datasets
from clustrd_py.datasets import DatasetUnavailableError, catalogue, download

CONTENT = (Path(__file__).parents[1] / "rfiles" / "files" / "xz.RData").read_bytes()


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """Adds the data set "frame", and points every address and the cache at this test's own."""
    state = SimpleNamespace(status=200, content=CONTENT, requests=[], cache=tmp_path / "cache")
    state.first, state.length = [], None  # answers before the usual one; a length to declare

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            status, content = (state.first or [(state.status, state.content)]).pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(state.length or len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    def use_port(port):
        for package in catalogue.ADDRESS_OF_PACKAGE:
            monkeypatch.setitem(
                catalogue.ADDRESS_OF_PACKAGE, package, f"http://127.0.0.1:{port}/data/"
            )

    digest = hashlib.sha256(CONTENT).hexdigest()
    frame = dataclasses.replace(catalogue.CATALOGUE["macro"], file="frame.rda", sha256=digest)
    monkeypatch.setitem(catalogue.CATALOGUE, "frame", frame)
    monkeypatch.setattr(pooch, "os_cache", lambda _: state.cache)
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.delenv("CLUSTRD_PY_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        state.use_port = use_port
        use_port(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()


def test_a_set_is_downloaded_once(site):
    assert datasets.load("frame").shape == datasets.load("frame").shape == (3, 8)
    assert site.requests == ["/data/frame.rda"]


def test_a_damaged_copy_in_the_cache_is_replaced(site):
    datasets.load("frame")
    (site.cache / "frame.rda").write_bytes(CONTENT[:50])
    assert datasets.load("frame").shape == (3, 8)
    assert len(site.requests) == 2


@pytest.mark.parametrize(("status", "cause"), [(200, "wrong SHA-256"), (404, "404")])
def test_a_wrong_answer_is_not_kept(site, status, cause):
    site.status, site.content = status, b"<html>Sign in</html>"
    with pytest.raises(DatasetUnavailableError, match=f"{cause}.*CLUSTRD_PY_DATA"):
        datasets.load("frame")
    assert not list(site.cache.iterdir())


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_offline_the_error_says_what_to_do(site, monkeypatch, listening):
    monkeypatch.setattr(download, "_TIMEOUT_SECONDS", 0.1)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if listening:
            own.listen()
        site.use_port(own.getsockname()[1])
        cause = "no answer.*timed out" if listening else "no connection.*refused"
        with pytest.raises(DatasetUnavailableError, match=f"{cause}.*CLUSTRD_PY_DATA"):
            datasets.load("frame")


def test_a_download_is_tried_again(site):
    site.first = [(503, b""), (200, CONTENT[:50])]
    assert datasets.load("frame").shape == (3, 8)
    assert len(site.requests) == 3


def test_a_transfer_that_breaks_off_is_named(site):
    site.length = len(CONTENT) + 1
    with pytest.raises(DatasetUnavailableError, match=r"broke off.*3 attempts"):
        datasets.load("frame")
    assert len(site.requests) == 3


def test_a_failure_of_tls_is_not_taken_for_being_offline(site, monkeypatch, tmp_path):
    for package, address in catalogue.ADDRESS_OF_PACKAGE.items():
        monkeypatch.setitem(catalogue.ADDRESS_OF_PACKAGE, package, address.replace("http", "https"))
    with pytest.raises(DatasetUnavailableError, match="no trusted TLS connection"):
        datasets.load("frame")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
    with pytest.raises(DatasetUnavailableError, match=r"Could not download.*absent\.pem"):
        datasets.load("frame")


def test_a_cache_that_cannot_be_written_is_named(site):
    site.cache.write_text("a file in the folder's place")
    with pytest.raises(DatasetUnavailableError, match=r"Could not store.*cache.*CLUSTRD_PY_DATA"):
        datasets.load("frame")


def test_a_named_folder_takes_the_place_of_the_download(site, tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTRD_PY_DATA", str(tmp_path))
    with pytest.raises(DatasetUnavailableError, match=r"frame\.rda.*unset CLUSTRD_PY_DATA"):
        datasets.load("frame")
    (tmp_path / "frame.rda").write_bytes(CONTENT + b"\0")
    with pytest.raises(DataError, match="hash differs"):
        datasets.load("frame")
    (tmp_path / "frame.rda").write_bytes(CONTENT)
    assert datasets.load("frame").shape == (3, 8)
    assert site.requests == []
