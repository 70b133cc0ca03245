"""Draws the pictures of the guides to the harness. It needs R, pls, clustrd and Chromium.

Run from the root of a checkout: python -m docs.images.reports
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from matplotlib import pyplot
from PIL import Image

from tests.manual import ROOT, follow

HEIGHTS = {"migrating-trace": 400, "auditing-page": 950, "auditing-edited": 760}
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)


def screenshot(page: Path, width: int, height: int) -> Image.Image:
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom the sandbox will not start
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "page.png")
        command = [shutil.which("chromium") or "chromium", *FLAGS.split()]
        command += [f"--user-data-dir={folder}", f"--window-size={width},{height}"]
        command += [*["--no-sandbox"] * is_root, f"--screenshot={file}", page.resolve().as_uri()]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        return Image.open(file).convert("RGB")


def draw(guide: str) -> None:
    """A picture shows the open figure, or else the last page that a command wrote."""
    page = None
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for part, _ in follow((ROOT / "docs" / guide).read_text("utf-8")):
            if part.language == "sh" and (found := re.search(r"--html (\S+)", part.code)):
                page = Path(found[1])
            if not part.picture:
                continue
            if pyplot.get_fignums():
                pyplot.savefig(drawn := io.BytesIO(), dpi=100)
                pyplot.close()
                picture = Image.open(drawn).convert("RGB")
            else:
                picture = screenshot(page, 960, HEIGHTS[part.picture])
            small = picture.quantize(256, Image.Quantize.MAXCOVERAGE)
            small.save(Path(__file__).with_name(f"{part.picture}.png"), optimize=True)


if __name__ == "__main__":
    pyplot.switch_backend("agg")
    draw("migrating.md")
    draw("auditing.md")
