"""Sets a zoning up for the simulation of whole faces, and says where only a cautious bound can be had."""

from dataclasses import replace
from typing import Any

import numpy as np

from geohazard.spatial.grid import nearest_cells
from geohazard.spatial.simulation.faces import REALISATIONS, FaceOutlook, FaceSimulation, Layer, Overlay
from geohazard.spatial.simulation.lattice import Lattice
from geohazard.spatial.simulation.map_error import MapError, correlation_among
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.cache import remembered
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.threads import one_blas_thread

_SAMPLING_ERRORS = 4
"""A bound allows for this many standard errors of the realisations."""


def face_outlooks(zoning: Zoning, faces: np.ndarray, hazardous: np.ndarray) -> list[FaceOutlook]:
    """For each face. ``hazardous`` marks the classes whose area and length are wanted."""
    lattices, errors = [Lattice.of(face) for face in faces], list[MapError]()
    cells = [nearest_cells(zoning.grid, lattice.xy) for lattice in lattices]
    assessed = [zoning.at(lattice.xy) < NOT_ASSESSED for lattice in lattices]

    def layers(of: Zoning) -> list[Layer | Overlay]:
        if of.made_of:
            parts = zip(*map(layers, of.made_of.parts), strict=True)
            return [Overlay(each, of.made_of.codes, of.made_of.worst_governs) for each in parts]
        errors.append((of.errors or [MapError.guessed(of.holes.xy, np.array(of.grid.bounds[:2]))])[0])
        return [Layer(_at_most(of, *each), len(errors) - 1) for each in zip(cells, assessed, strict=True)]

    chances = layers(zoning)
    with one_blas_thread():
        if is_bound(zoning):
            return _bounded(lattices, chances, list(zoning.errors) or errors, hazardous)
        return _simulated(lattices, chances, errors, hazardous)


def is_bound(zoning: Zoning) -> bool:
    """Whether a zoning, as read from its raster, lacks some of what its faces' chances rest on."""
    return not zoning.made_of and [error.whole for error in zoning.errors] != [True]


@remembered
def _simulated(
    lattices: list[Lattice], chances: list[Layer | Overlay], errors: list[MapError], hazardous: np.ndarray
) -> list[FaceOutlook]:
    correlation = correlation_among(errors) if len(errors) > 1 else np.eye(1)
    return [
        FaceSimulation(lattice, errors, correlation).outlook(own, hazardous)
        for lattice, own in zip(lattices, chances, strict=True)
    ]


def _bounded(
    lattices: list[Lattice], chances: list[Any], errors: list[MapError], hazardous: np.ndarray
) -> list[FaceOutlook]:
    """The chances are split among independent components, each as rough as the roughest of the real ones."""
    shares = [Layer(layer.at_most ** (1 / len(errors)), 0) for layer in chances]
    outlooks = []
    for lattice, whole, share in zip(lattices, chances, shares, strict=True):
        simulations = [FaceSimulation(lattice, [error], np.eye(1)) for error in errors]
        clear = np.array([each.outlook(share, hazardous).no_worse for each in simulations]) ** len(errors)
        least = clear.min(axis=0)
        least = (least - _SAMPLING_ERRORS * np.sqrt(least * (1 - least) / REALISATIONS)).clip(0)
        roughest = simulations[clear.sum(axis=1).argmin()].outlook(whole, hazardous)
        outlooks.append(replace(roughest, no_worse=np.minimum(least, roughest.no_worse)))
    return outlooks


def _at_most(zoning: Zoning, cells: tuple[np.ndarray, np.ndarray], assessed: np.ndarray) -> np.ndarray:
    """The chance of each class or a safer one. A zone that has no probabilities is taken as certain."""
    zones, codes = zoning.zones[cells], np.arange(1, len(zoning.scheme))[:, None]
    at_most = np.cumsum(zoning.probabilities[:, cells[0], cells[1]][:-1], axis=0, dtype=float)
    return np.where(
        assessed & (zones < NOT_ASSESSED), np.where(np.isnan(at_most), zones <= codes, at_most), np.nan
    )
