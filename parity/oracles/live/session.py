"""Start the R worker, put questions to it within a time limit, and leave nothing behind."""

import atexit
import contextlib
import importlib.util
import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import IO, Self
from weakref import WeakSet

from clustrd_py.remedies import option
from parity.calls.r_side import Program
from parity.comparing.codec import Json, compact, decode
from parity.comparing.fields import flatten
from parity.errors import RFailure, RUnavailable, UsageError
from parity.oracles.answers import Answer
from parity.oracles.installation import SETTINGS, find_program, stop_group

DEFAULT_TIMEOUT = 300.0
_SECONDS_TO_START = 60.0
_LAST_CHARACTERS_OF_LOG = 600


class LiveR:
    """The R that ``R_HOME`` or the PATH names. It starts on first use, and again after a crash."""

    def __init__(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.timeout = timeout
        self._worker: _Worker | None = None
        self._lock = threading.Lock()
        self._versions: dict[str, dict[str, str]] = {}
        _sessions.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def versions(self, *packages: str) -> dict[str, str]:
        """The versions of R, its BLAS and ``packages``. Raises RUnavailable if one is missing."""
        found: dict[str, str] = {}
        for package in ("base", *packages):
            if package not in self._versions:
                self._versions[package] = self._send({"package": package}, _SECONDS_TO_START)
            if "error" in self._versions[package]:
                raise RUnavailable(
                    f"R's package {package} cannot be loaded ({self._versions[package]['error']}). "
                    f'Install it in R with install.packages("{package}").'
                )
            found |= self._versions[package]
        return found

    def has(self, *packages: str) -> bool:
        """Whether ``packages`` can be loaded. Raises RUnavailable if R itself cannot."""
        self.versions()
        try:
            self.versions(*packages)
        except RUnavailable:
            return False
        return True

    def exports(self, package: str) -> dict[str, list[str]]:
        """The arguments of each exported function, and of each generic that has methods."""
        self.versions(package)
        listing = self._send({"exports": package}, _SECONDS_TO_START)
        return {name: arguments.split() for name, arguments in listing.items()}

    def ask(self, program: Program, timeout: float | None = None) -> Answer:
        versions = self.versions(*program.packages)
        reply = self._send(program.request, timeout or self.timeout)
        if "refused" in reply:
            raise UsageError(reply["refused"])
        program.respell(reply["names"])
        if "error" in reply:
            return Answer(versions, error=reply["error"])
        return Answer(versions, flatten(decode(reply["value"])))

    def _send(self, request: Json, timeout: float) -> Json:
        with self._lock:
            try:
                if self._worker is None:
                    self._worker = _Worker()
                    self._worker.wait_until_ready()
                return self._worker.exchange(request, timeout)
            except BaseException:  # Ctrl-C too: a late reply must not answer the next question
                self.close()
                raise


def _forget_workers() -> None:
    """After a fork, the parent's R is still the parent's. The child starts its own."""
    for r in _sessions:
        if r._worker:
            r._worker.disown()
        r._worker, r._lock = None, threading.Lock()


_sessions: WeakSet[LiveR] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_workers)


@cache
def shared_r() -> LiveR:
    """One R for the whole process, since starting one takes seconds."""
    r = LiveR()
    atexit.register(r.close)
    return r


def _find_r() -> str:
    r = find_program("R")
    if importlib.util.find_spec("rpy2") is None:
        raise RUnavailable("Live R needs rpy2. Install it with: pip install 'rpy2>=3.6'")
    return r


class _Worker:
    def __init__(self) -> None:
        # `R CMD` sets the library path that this R needs. In ABI mode, rpy2 works with any R,
        # and not only the one that it was built for.
        command = [
            _find_r(),
            "CMD",
            sys.executable,
            "-P",
            str(Path(__file__).with_name("worker.py")),
        ]
        self._folder = tempfile.mkdtemp(prefix="clustrd-parity-")
        self._log = Path(self._folder, "log")
        settings = SETTINGS | {"RPY2_CFFI_MODE": "ABI", "TMPDIR": self._folder}
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [*command, self._folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | settings,
                cwd=self._folder,
                start_new_session=True,
            )
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def _listen(self, replies: IO[bytes]) -> None:
        with replies:
            for line in replies:
                self._replies.put(line)
        self._replies.put(b"")

    def wait_until_ready(self) -> None:
        try:
            self._receive(_SECONDS_TO_START)
        except RFailure as failure:
            if "R_getVar" in str(failure):  # a function that R has from 4.5 on
                raise RUnavailable(
                    "This rpy2 needs R 4.5 or later. For an older R, run: "
                    "pip install rpy2-rinterface==3.6.5"
                ) from None
            raise RUnavailable(f"R could not be started through rpy2. {failure}") from None

    def exchange(self, request: Json, timeout: float) -> Json:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # the missing reply says more
            self._process.stdin.write(compact(request).encode() + b"\n")
            self._process.stdin.flush()
        return self._receive(timeout)

    def _receive(self, timeout: float) -> Json:
        try:
            line = self._replies.get(timeout=timeout)
        except queue.Empty:
            raise RFailure(
                f"R gave no answer in {timeout:g} s and was stopped. If the call is merely slow, "
                f"allow more seconds with {option('timeout')}."
            ) from None
        if not line.endswith(b"\n"):
            said = self._log.read_text(errors="replace").strip()[-_LAST_CHARACTERS_OF_LOG:]
            raise RFailure(f"R's process died. Its last output: {said or 'none'}")
        return json.loads(line)

    def stop(self) -> None:
        assert self._process.stdin
        stop_group(self._process)
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def disown(self) -> None:
        """In a forked child: let go of the pipes, whose closing tells R that its owner is gone."""
        with open(os.devnull, "r+b") as nothing:
            for pipe in (self._process.stdin, self._process.stdout):
                if pipe and not pipe.closed:
                    os.dup2(nothing.fileno(), pipe.fileno())
        self._process.returncode = 0  # it is no child of this process, to be waited for
