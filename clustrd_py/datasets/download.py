"""The files of the example sets: from the user's folder, or downloaded once. Checked by hash."""

import hashlib
import os
from pathlib import Path

from clustrd_py.datasets.catalogue import ADDRESS_OF_PACKAGE, Dataset
from clustrd_py.errors import DataError

FOLDER_VARIABLE = "CLUSTRD_PY_DATA"
_TIMEOUT_SECONDS = 15
_ATTEMPTS = 3
_FAILURES = {
    "ConnectionError": "There was no connection to",
    "ConnectTimeout": "There was no connection to",
    "ChunkedEncodingError": "The transfer broke off from",
    "ProxyError": "The proxy made no connection to",
    "SSLError": "There was no trusted TLS connection to",
}


class DatasetUnavailableError(DataError):
    """An example set is not on this machine, and could not be downloaded."""


def locate(dataset: Dataset) -> Path:
    """The path of a verified copy of the file."""
    address = ADDRESS_OF_PACKAGE[dataset.package] + dataset.file
    folder = os.environ.get(FOLDER_VARIABLE)
    return _in_folder(dataset, folder, address) if folder else _download(dataset, address)


def _in_folder(dataset: Dataset, folder: str, address: str) -> Path:
    path = Path(folder).expanduser() / dataset.file
    remedy = f"Put a copy of {address} there, or unset {FOLDER_VARIABLE} to have it downloaded."
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DatasetUnavailableError(
            f"Cannot read {dataset.file} in {folder}, the folder that {FOLDER_VARIABLE} names "
            f"({error.strerror}). {remedy}"
        ) from None
    if hashlib.sha256(content).hexdigest() != dataset.sha256:
        raise DataError(
            f"{path} is not the file that {dataset.package} published: its SHA-256 hash differs. "
            f"{remedy} To read it as it is, use read_r."
        )
    return path


def _download(dataset: Dataset, address: str) -> Path:
    import pooch

    cache = pooch.os_cache("clustrd-py")
    remedy = (
        "Try again, or get the file on another machine or from the data folder of "
        f"{dataset.package}'s source package on CRAN, put it in a folder, and set "
        f"{FOLDER_VARIABLE} to that folder."
    )
    store = pooch.create(
        cache,
        base_url="",
        registry={dataset.file: dataset.sha256},
        urls={dataset.file: address},
        retry_if_failed=_ATTEMPTS - 1,
    )
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    try:
        return Path(store.fetch(dataset.file, downloader=downloader))
    except (OSError, ValueError) as error:
        raise DatasetUnavailableError(f"{_cause(error, address, cache)} {remedy}") from error


def _cause(error: Exception, address: str, cache: Path) -> str:
    first: BaseException = error
    while earlier := first.__cause__ or first.__context__:
        first = earlier
    if hasattr(error, "response"):  # the errors of requests, through which pooch downloads
        if error.response is not None:
            return f"{address} answered with the HTTP status {error.response.status_code}."
        failure = _FAILURES.get(type(error).__name__, "There was no answer from")
        return f"{failure} {address} in {_ATTEMPTS} attempts ({first})."
    if isinstance(first, OSError) and first.errno is not None:
        return f"Could not store the download of {address} in {cache} ({first.strerror})."
    if "hash" in str(error):
        return (
            f"The download of {address} has the wrong SHA-256 hash and was discarded. A proxy or "
            "a login page may have answered instead."
        )
    return f"Could not download {address} ({error})."
