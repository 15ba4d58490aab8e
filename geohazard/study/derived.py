"""Scores, records and draws what a formula derives from kriged fields."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from geohazard.report.chapter import Listing
from geohazard.report.maps.plots import surface_sheet
from geohazard.spatial.idw import InverseDistance
from geohazard.spatial.kriging.held_out import HeldOut
from geohazard.spatial.normal import Normal
from geohazard.spatial.samples import clusters, observe, twin_distance
from geohazard.spatial.surface import Surface
from geohazard.spatial.validation import SurfaceValidation
from geohazard.study.parts import Component
from geohazard.study.places import Places
from geohazard.study.surfaces import named_surface, report_surface
from geohazard.terms.text import _, listing

_LEAST_SCORED = 8
_NOTABLE_CORRELATION = 0.1


def validate_result(
    places: Places, values: np.ndarray, std: np.ndarray, scored: np.ndarray
) -> SurfaceValidation | None:
    """The held-out values against those of the ``scored`` holes. None where these are too few."""
    rows = np.flatnonzero(scored & places.mine.placed & np.isfinite(values[places.held]))
    if len(rows) < _LEAST_SCORED:
        return None
    xy, observed = places.mine.xy[rows], values[places.holes][rows, None]
    data = observe(xy, observed, None, places.mine.names[rows])
    twins = clusters(data.samples.xy, twin_distance(data.samples.xy))
    groups = twins[data.sample_of_row]
    others = len(rows) - np.bincount(groups)[groups]
    mean = (observed.sum() - np.bincount(groups, observed[:, 0])[groups]) / others
    by_distance = InverseDistance(data.samples).held_out(data.sample_of_row, twins)
    kriged, variance = values[places.held][rows, None], std[places.held][rows] ** 2
    return SurfaceValidation.of(
        HeldOut(rows, groups, observed, kriged, variance, mean[:, None], by_distance, True), None
    )


def report_fields(
    places: Places, component: Component, validation: SurfaceValidation | None, margin: Normal
) -> None:
    """The scores, the variograms, and what a new hole would measure of the ``margin`` that decides."""
    if validation is None:
        first = next(iter(places.fields.values()))
        note = _("Too few holes have every input, so the scores are those of one input alone: {quantity}.")
        component.caveats.append(note.format(quantity=first.label))
        component.caption.notes.append(component.caveats[-1])
        validation = first.validation
    report_surface(component, validation, [], guided=False)
    if not component.values["skilful"]:
        component.zoning = replace(component.zoning, vague=component.zoning.assessed)
    for field in places.fields.values():
        component.method.append(
            _("{quantity}, kriged from {count} holes. Variogram: {variogram}. {scores}")
            .format(
                quantity=field.label,
                count=len(field.kriging.data_.rows),
                variogram=field.kriging.variogram_.describe(),
                scores=field.validation or "",
            )
            .strip()
        )
    pairs = places.errors.correlations.items()
    if alike := [f"{a} – {b} {r:+.2f}" for (a, b), r in pairs if a < b and abs(r) >= _NOTABLE_CORRELATION]:
        note = _("Kriging errors are taken as correlated as they are at held-out holes: {pairs}.")
        component.method.append(note.format(pairs=listing(alike, most=100)))
    component.evidence = [
        (places.fields[label].kriging, float(np.nanmean(slope))) for label, slope in margin.slopes.items()
    ]


def add_surface(
    places: Places,
    component: Component,
    key: str,
    title: str,
    values: np.ndarray,
    std: Any = 0.0,
    **record: Any,
) -> None:
    """A raster of a result, which is empty where the ground is not assessed."""
    blank = np.where(component.zoning.assessed, 0, np.nan)
    mean = places.raster(values) + blank
    surface = Surface(places.mine.grid, mean, places.raster(std + 0 * values) + blank)
    measured = np.broadcast_to(std, places.size)[places.holes] == 0
    used = np.isin(places.mine.names, component.zoning.holes.names)
    at_holes = np.where(used, values[places.holes], np.nan)
    component.surfaces[key] = named_surface(
        places.mine, component, title, surface, at_holes, measured, None, **record
    )


def add_map(places: Places, component: Component, key: str, notes: list[str], falling: bool = False) -> None:
    """A sheet of one of the component's surfaces, unless that is the same everywhere."""
    mine, named = places.mine, component.surfaces[key]
    known = named.surface.estimate[np.isfinite(named.surface.estimate)]
    if known.size and np.ptp(known) > 1e-3:
        title = f"{named.title} ({named.record.unit})" if named.record.unit else named.title
        notes = [*notes, _("Dotted ground is not assessed. It is not safe ground.")]
        caption = replace(component.caption, title=title, notes=notes)
        component.maps[key.removeprefix(f"{component.key}_")] = surface_sheet(
            named.surface, mine.boundary, component.zoning.holes, caption, mine.crs, mine.overlays, falling
        )


def add_face_extremes(
    places: Places, component: Component, labels: dict[str, str], *quantities: np.ndarray
) -> None:
    """A table of each quantity's greatest value in the assessed ground and the holes of each face."""
    faces, rows = places.mine.overlays.faces, []
    counted = np.r_[component.zoning.assessed[places.inside], np.ones(len(places.mine), bool)]
    for name, face in zip(faces.names, faces.shapes, strict=True):
        at = np.flatnonzero(places.touching(face)[: len(counted)] & counted)
        rows.append((name, *(np.fmax.reduce(each[at], initial=np.nan) for each in quantities)))
    if rows:
        labels = {"face": _("Working face")} | labels
        frame = pd.DataFrame(rows, columns=list(labels))
        title = _("The greatest values in each working face")
        component.listings["extremes"] = Listing(title, frame, labels, whole=True)
