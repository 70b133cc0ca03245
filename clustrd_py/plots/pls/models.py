"""``plot`` of a model: R's ``plottype``."""

from collections.abc import Callable

from clustrd_py.arguments import choice
from clustrd_py.plots.panels import Drawn
from clustrd_py.plots.pls.biplots import biplot
from clustrd_py.plots.pls.calibration import plot_selratio, plot_vip
from clustrd_py.plots.pls.components import corrplot, loadingplot, scoreplot
from clustrd_py.plots.pls.curves import coefplot, validationplot
from clustrd_py.plots.pls.predictions import predplot

PLOTS: dict[str, Callable[..., Drawn]] = {
    "prediction": predplot,
    "validation": validationplot,
    "coefficients": coefplot,
    "scores": scoreplot,
    "loadings": loadingplot,
    "biplot": biplot,
    "correlation": corrplot,
}
_NOT_IN_R: dict[str, Callable[..., Drawn]] = {"vip": plot_vip, "selratio": plot_selratio}


def plot_function(plottype: str, **own: Callable[..., Drawn]) -> Callable[..., Drawn]:
    """The function that draws a ``plottype``, of which the beginning will do.

    ``own`` are the plots of a kind of model, which add to those of pls or replace them.
    """
    plots = PLOTS if plottype in ("v", "s") else PLOTS | _NOT_IN_R  # R's abbreviations still do
    return (plots | own)[choice("plottype", plottype, plots | own)]
