"""The files of the example sets: from the user's folder, or downloaded once. Checked by hash."""

import hashlib
import os
from pathlib import Path

from clustrd_py.datasets.catalogue import ADDRESS_OF_PACKAGE, Dataset
from clustrd_py.errors import DataError

FOLDER_VARIABLE = "CLUSTRD_PY_DATA"
_TIMEOUT_SECONDS = 15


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
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    try:
        path = pooch.retrieve(address, dataset.sha256, dataset.file, cache, downloader=downloader)
    except (OSError, ValueError) as error:
        raise DatasetUnavailableError(f"{_cause(error, address, cache)} {remedy}") from None
    return Path(path)


def _cause(error: Exception, address: str, cache: Path) -> str:
    if hasattr(error, "response"):  # the errors of requests, through which pooch downloads
        if error.response is None:
            return f"{address} gave no answer ({type(error).__name__}). Is this machine offline?"
        return f"{address} answered with the HTTP status {error.response.status_code}."
    if isinstance(error, OSError):
        return f"Could not store the download of {address} in {cache} ({error})."
    return (
        f"The download of {address} has the wrong SHA-256 hash and was discarded. A proxy or a "
        "login page may have answered instead."
    )
