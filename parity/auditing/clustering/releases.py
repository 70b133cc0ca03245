"""Which releases of clustrd a saved clustering is judged by."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from clustrd_py import remedies
from clustrd_py.errors import DataError
from clustrd_py.releases.clustrd import CLUSTRD, Releases, alike
from clustrd_py.releases.history import Release
from clustrd_py.rfiles.fits.clustering.derive import derive
from clustrd_py.rfiles.fits.clustering.saved import Derivation, SavedFit
from clustrd_py.rfiles.fits.fields import Unsupported
from parity.auditing.clustering.reruns import Rerun
from parity.auditing.request import Request
from parity.reports.audit.findings import Finding, Outcome, Setting

# The behaviours under which the criterion of a categorical method is another quantity.
_OTHER_CRITERION = ("clusca_standardised", "gaps_are_categories")


def derived_for(saved: SavedFit, request: Request) -> Derivation:
    """Under the release that the request names, or else under any that gives this form."""
    options, named = request.options_for(saved.function), _named(request)
    if named is None:
        return derive(saved, options)
    own = None
    if named in saved.releases:
        with suppress(DataError):
            own = derive(replace(saved, releases=(named,)), options)
    if own and not own.misfit:
        return own
    found = derive(saved, options)
    if found.misfit:  # no release helps
        return own or found
    raise Unsupported(
        f"It has the form and the numbers of clustrd {CLUSTRD.span(found.releases)}, and not of "
        f"{named.name}. Leave {remedies.named('release')} out to have it checked."
    )


def searching_alike(found: Derivation) -> list[Releases]:
    """The fit's releases, in groups that give the same search for a seed."""
    return alike(found.releases, found.analysis.old_behaviours)


def as_r_for(releases: Releases) -> bool | str:
    return True if CLUSTRD.current in releases else releases[-1].name


def on_saved_scale(rerun: Rerun, found: Derivation) -> Rerun:
    """The call whose criterion can be compared with the saved one."""
    release = found.analysis.release
    if release.behaviours.intersection(found.analysis.old_behaviours, _OTHER_CRITERION):
        return rerun.changed(as_r=release.name)
    return rerun


def release_setting(releases: Sequence[Release], request: Request) -> Setting:
    given = list(releases) == [_named(request)]
    return Setting(CLUSTRD.span(releases), "given" if given else "inferred")


def with_release_notes(finding: Finding, found: Derivation, request: Request) -> Finding:
    """The finding, with what a reader should know of the release."""
    notes, span = [], CLUSTRD.span(found.releases)
    if request.release is not None and _named(request) is None:
        notes.append(f"{request.release} is no release of clustrd, so the release is inferred.")
    if CLUSTRD.current not in found.releases and not _named(request) and not found.misfit:
        notes.append(f"Its form and numbers are those of clustrd {span}, and it is judged so.")
    if "centroid" in found.underived and found.saved.function != "clusmca":
        finding = _with_wrong_centroids(finding, span)
    return replace(finding, notes=(*finding.notes, *notes))


def _with_wrong_centroids(finding: Finding, span: str) -> Finding:
    if finding.verdict in (Outcome.FAILS, Outcome.NOT_CHECKED):
        return finding
    reason = (
        f"After a rotation, clustrd {span} saves the centroids of the clusters of the first rows, "
        "and this fit has just those. The right ones are the mean scores of each cluster."
    )
    if not finding.verdict.holds:
        reason = f"{finding.reason} {reason}"
    headline = f"The saved centroids are wrong. {finding.headline}"
    return replace(finding, verdict=Outcome.DEFECT, headline=headline, reason=reason)


def _named(request: Request) -> Release | None:
    """A file may hold fits of pls too, so the request may name a release of that."""
    name = request.release and CLUSTRD.find(request.release)
    return CLUSTRD.release(name) if name else None
