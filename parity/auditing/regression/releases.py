"""Which releases of pls could have made a fit, and its finding under them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from clustrd_py import remedies
from clustrd_py.releases.history import Release
from clustrd_py.releases.pls import PLS
from clustrd_py.rfiles.fits.regression import form
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.reports.audit.findings import Finding, Outcome, Setting


def under_releases(
    saved: SavedModel, named: str | None, judge: Callable[[Release], Finding]
) -> Finding:
    """The finding under the releases that explain the fit best. ``judge`` tries one release."""
    if not saved.releases:
        known = PLS.span(PLS.releases)
        reason = (
            f"No release of pls that we know ({known}) writes a fit of this form: "
            f"{form.contradiction(saved.signs)}. Another release or package may have made it, or "
            "a field may have been removed."
        )
        return Finding(
            verdict=Outcome.NOT_CHECKED, reason=reason, not_checked={"all fields": reason}
        )
    tried = [(judge(group[-1]), group) for group in _alike(saved)]
    best = min(_misfit(finding) for finding, _ in tried)
    nearest = [(finding, group) for finding, group in tried if _misfit(finding) == best]
    finding, releases = nearest[0][0], [release for _, group in nearest for release in group]
    if finding.verdict is Outcome.FAILS:  # its numbers then say nothing of the release
        releases = saved.releases
    finding = _with_release(finding, releases)
    limited = saved.method == "oscorespls" and "maxit" in saved.options
    if limited and all(x.has("no step limit") for x in releases):
        finding = replace(finding, notes=(*finding.notes, "This release ignores maxit."))
    if named is None:
        return finding
    if (name := PLS.find(named)) is None:
        return replace(finding, notes=(*finding.notes, f"Release {named} is not one of pls."))
    if any(release.name == name for release in releases):
        return replace(finding, settings={**finding.settings, "release": Setting(name, "given")})
    doubt = f"pls {name} cannot have made this fit, but pls {PLS.span(releases)} could have."
    if finding.verdict is Outcome.FAILS:
        return replace(finding, notes=(*finding.notes, f"pls {name} writes no fit of this form."))
    return Finding(
        verdict=Outcome.NOT_CHECKED,
        reason=f"{doubt} Name one of those, or leave {remedies.named('release')} out.",
        settings=finding.settings,
        not_checked={"all fields": doubt},
    )


def centres_folds(saved: SavedModel, release: Release) -> bool:
    """Whether this release centres the folds of a fit that is not centred [P68]."""
    by_call = saved.arrays.get("validation") and saved.given.get("validation", "none") != "none"
    return bool(release.has("centres folds") and by_call and "center" in saved.options)


def _alike(saved: SavedModel) -> list[list[Release]]:
    """The possible releases, in groups that give this fit the same numbers. The newest lead."""
    iterates = saved.method == "oscorespls" and saved.arrays["fitted_values"].shape[1] > 1
    unlimited = [x for x in saved.releases if iterates and x.has("no step limit")]
    # crossval() replaces the folds and keeps the call, so these can give right folds too.
    centring = [x for x in saved.releases if centres_folds(saved, x)]
    usual = [x for x in saved.releases if x not in unlimited]
    return [group for group in (usual, centring, unlimited) if group]


def _misfit(finding: Finding) -> tuple[int, bool, int]:
    unsettled = finding.verdict is Outcome.NOT_CHECKED
    return len(finding.wrong_fields), unsettled, len(finding.not_checked)


def _with_release(finding: Finding, releases: Sequence[Release]) -> Finding:
    span = PLS.span(releases)
    settings = {**finding.settings, "release": Setting(span, "inferred")}
    finding = replace(finding, settings=settings)
    if (oldest := PLS.releases[0]) in releases:
        note = f"Releases before {oldest.name} can write the same form. We have not studied them."
        finding = replace(finding, notes=(*finding.notes, note))
    if causes := [words for id_, words in _CAUSES.items() if id_ in finding.defects]:
        made = f"The fit matches pls {span}, in which {' and '.join(causes)}."
        finding = replace(finding, headline=f"{made} {finding.headline}")
    return finding


_CAUSES = {
    "P67": "cppls does not centre the responses",
    "P68": "cross-validation ignores center = FALSE",
    "P69": "center = FALSE has no effect",
}
