"""Draws the pictures of the manual. Run: python docs/images/make.py"""

import contextlib
import io
import re
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image

from clustrd_py import RDifferenceWarning, cluspca, cluspcamix, datasets, local_bootclus, tuneclus
from clustrd_py.pls import coefplot, corrplot, plsda, plsr, predplot, scoreplot, selectNcomp


def save(figure: Figure, name: str) -> None:
    """With a palette, the file is a third of the size."""
    picture = io.BytesIO()
    figure.savefig(picture, dpi=100)
    small = Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    small.save(Path(__file__).with_name(f"{name}.png"), optimize=True)


def row_of_panels(count: int, height: float) -> tuple[Figure, list]:
    figure, axes = pyplot.subplots(1, count, figsize=(12, height), layout="constrained")
    return figure, list(axes)


def draw_guide(page: str) -> None:
    """Run a guide's examples, and save the figure of each as the picture that follows it."""
    text, names = (Path(__file__).parents[1] / page).read_text("utf-8"), {}
    parts = re.finditer(r"^```python\n(.*?)^```|\]\(images/([\w-]+)\.png\)", text, re.M | re.S)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for code, picture in (part.groups() for part in parts):
            if code:
                exec(code, names)
            else:
                save(pyplot.gcf(), picture)
                pyplot.close("all")


for guide in ("segmenting.md", "calibration.md", "classification.md"):
    draw_guide(guide)

warnings.simplefilter("ignore", RDifferenceWarning)  # the bootstrap is not R's
arrests, cars = datasets.load("USArrests"), datasets.load("mtcars")
model = plsr("mpg ~ .", 6, data=cars, scale=True, validation="LOO", jackknife=True)

figure, (left, right) = row_of_panels(2, 5.4)
iris = datasets.load("iris").drop(columns="Species")
cluspca(iris, 3, 2, seed=1).plot(ax=left).set_title("cluspca: three clusters of irises")
corrplot(model, labels="names", ploty=True, cex=1.2, ax=right)
right.set_title("plsr: the fuel use of cars")
save(figure, "overview")

mixed = cars[["mpg", "hp", "wt", "qsec"]].assign(
    cyl=pd.Categorical(cars["cyl"]),
    gear=pd.Categorical(cars["gear"]),
    am=cars["am"].map({0: "automatic", 1: "manual"}),
)
save(cluspcamix(mixed, 3, 2, seed=1).plot(cludesc=True).figure, "cludesc")

segments = cluspca(cars[["mpg", "disp", "hp", "wt", "qsec"]], 3, 2, seed=1)
described = segments.named(["Large", "Mid-size", "Small"]).describe(mixed)
save(described.plot().figure, "profile")

figure, axes = row_of_panels(2, 3.6)
tuneclus(arrests, range(3, 7), range(1, 4), seed=1).plot_grid(ax=axes[0])
local_bootclus(arrests, 4, 2, nboot=20, nstart=10, seed=1).plot(ax=axes[1])
save(figure, "quality")

figure, axes = row_of_panels(3, 3.8)
selectNcomp(model, "onesigma", plot=True, ax=axes[0])
predplot(model, 2, line=True, col=pd.Categorical(cars["cyl"].map("{:g} cyl".format)), ax=axes[1])
coefplot(model, 2, se_whiskers=True, ax=axes[2])
save(figure, "pls")

figure, axes = row_of_panels(2, 5)
scoreplot(plsr("octane ~ NIR", 10, data=datasets.load("gasoline")[:50]), ellipse="T2", ax=axes[0])
species = plsda("Species ~ .", 2, data=datasets.load("iris"), scale=True)
species.plot("scores", ellipse="class", ax=axes[1])
save(figure, "ellipses")
