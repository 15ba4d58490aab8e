"""The settings of kriging, and the solver that they make of some samples."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np

from geohazard.errors import DataWarning, InputError, LimitError
from geohazard.spatial.faulting.network import Network, fault_network
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.kriging.effects import Effects
from geohazard.spatial.kriging.global_solver import GlobalSolver
from geohazard.spatial.kriging.jumps import fault_effects
from geohazard.spatial.kriging.local_solver import LocalSolver
from geohazard.spatial.kriging.system import Solver
from geohazard.spatial.kriging.wild import WILD_SCORE, most_wild, pockets, suspect
from geohazard.spatial.samples import Samples
from geohazard.spatial.tails import Tails
from geohazard.spatial.variogram.fit import THOROUGH, Effort, fit_variogram
from geohazard.spatial.variogram.likelihood import EXACT_UP_TO
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.text import _, suggestion
from geohazard.terms.threads import one_blas_thread

GLOBAL_UP_TO = 2_000
DEFAULT_NEIGHBORS = 32
MAX_NEIGHBORS = 500
MAX_GLOBAL = 10_000
LEAST_TO_FIT = 3

_MOST_SCORES = 5_000
_MOST_FOR_TAILS = 500
_NEIGHBORS_FOR_SCORES = 12
_TRENDS = {"auto": None, "none": False, "linear": True}
_ENGINES = ("native", "pykrige")


@dataclass(frozen=True)
class Method:
    variogram: Variogram
    neighbors: int | None
    """None is global."""
    trend: bool | None
    """None leaves it to the fit."""
    engine: str = "native"
    network: Network | None = None
    heavy_tails: bool = False
    """Whether to look for wild samples, and to fit the tails of the errors."""

    @property
    def open(self) -> bool:
        """Whether anything is fitted to the values."""
        return not self.variogram.complete or self.network is not None

    @classmethod
    def checked(
        cls,
        xy: np.ndarray,
        variogram: Variogram | None,
        neighbors: int | None,
        trend: str | None,
        engine: str,
        faults: Faults | None,
    ) -> "Method":
        """From a user's settings, for samples at these positions."""
        variogram, trend, count = variogram or Variogram(), trend or "none", len(xy)
        for name, word, valid in (("trend", trend, _TRENDS), ("engine", engine, _ENGINES)):
            if word not in valid:
                raise InputError(
                    _("There is no {name} '{word}'. {hint}").format(
                        name=name, word=word, hint=suggestion(str(word), valid)
                    )
                )
        if count < LEAST_TO_FIT and not variogram.complete:
            raise InputError(
                _(
                    "A variogram cannot be fitted to {count} distinct positions with a value. "
                    "It needs {least} at the very least, and 10 or more to be of use."
                ).format(count=count, least=LEAST_TO_FIT)
            )
        neighbors = _neighbourhood(count, neighbors, least=4 if trend == "linear" else 1)
        # A moving neighbourhood follows a trend by itself.
        linear = False if neighbors and trend == "auto" else _TRENDS[trend]
        network = fault_network(faults, xy)
        if faults and not network:
            message = _("No fault lies near the points. Check that both use the same coordinates.")
            warnings.warn(message, DataWarning, stacklevel=3)
        if network and engine != "native":
            raise InputError(_("PyKrige takes no faults. Use the default engine."))
        return cls(variogram, neighbors, linear, engine, network)

    def fitted(self, samples: Samples, effort: Effort = THOROUGH) -> "Fitted":
        with one_blas_thread():
            fitted = self._fitted(samples, effort)
            if not (self.heavy_tails and fitted.variogram.sill):
                return fitted
            return self._without_wild(samples, fitted, effort)

    def _fitted(self, samples: Samples, effort: Effort) -> "Fitted":
        fit = fit_variogram(samples, self.variogram, self.trend, self.network, effort)
        effects = fault_effects(self.network, samples, fit) if self.network and fit.jumps else None
        return Fitted(fit.variogram, self.neighbors, fit.trend, self.engine, effects, effects is not None)

    def _without_wild(self, samples: Samples, fitted: "Fitted", effort: Effort) -> "Fitted":
        """Refit without each suspect in turn, for as long as that shows it to be wild."""
        tame, wild, wild_scores, excesses = np.arange(len(samples)), [], [], []
        rows, scores = _scores(fitted, samples)
        # PyKrige could not krige the ground around a wild hole.
        for _turn in range(most_wild(len(samples)) if self.engine == "native" else 0):
            if (worst := suspect(scores)) is None:
                break
            rest = np.delete(tame, rows[worst])
            trial = self._fitted(samples[rest], effort)
            if not trial.variogram.sill:
                break
            excess, std = _surprises(trial, samples[tame], rows[worst : worst + 1])
            if abs(score := excess[0] / std[0]) < WILD_SCORE:
                break
            wild.append(int(tame[rows[worst]]))
            wild_scores.append(score)
            excesses.append(float(excess[0]))
            fitted, tame = trial, rest
            rows, scores = _scores(fitted, samples[tame])
        effects = pockets(samples.xy, wild, excesses).beside(fitted.effects) if wild else fitted.effects
        freedom = Tails.of_scores(np.r_[scores[:: -(-len(scores) // _MOST_FOR_TAILS)], wild_scores]).freedom
        return replace(fitted, effects=effects, freedom=freedom, wild=tuple(zip(wild, excesses, strict=True)))


@dataclass(frozen=True)
class Fitted:
    """A method with nothing left open."""

    variogram: Variogram
    neighbors: int | None
    trend: bool
    engine: str
    effects: Effects | None
    faulted: bool
    freedom: float = math.inf
    """Of the tails."""
    wild: tuple[tuple[int, float], ...] = ()
    """Each wild sample, and how far it lies above what the others suggest."""

    def solver(self, samples: Samples) -> Solver:
        if self.engine == "native":
            return self.native_solver(samples)
        from geohazard.spatial.kriging.pykrige_solver import PyKrigeSolver

        return PyKrigeSolver(samples, self.variogram, self.trend, self.neighbors)

    def native_solver(self, samples: Samples) -> GlobalSolver | LocalSolver:
        if self.neighbors:
            return LocalSolver(samples, self.variogram, self.trend, self.neighbors, self.effects)
        return GlobalSolver(samples, self.variogram, self.trend, self.effects)


def _scores(fitted: Fitted, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Some samples, or all of a small set, and how many standard deviations each lies from its estimate."""
    rows = np.lexsort(samples.xy.T)[:: -(-len(samples) // _MOST_SCORES)]
    return rows, np.divide(*_surprises(fitted, samples, rows))


def _surprises(fitted: Fitted, samples: Samples, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far these samples lie from what the others predict, and the standard deviation of that."""
    neighbors = None if len(samples) <= EXACT_UP_TO else _NEIGHBORS_FOR_SCORES
    solver = replace(fitted, neighbors=neighbors).native_solver(samples)
    mean, variance = solver.held_out(rows, np.arange(len(samples)))
    variance += (solver.error[rows] + 1e-12) * fitted.variogram.sill
    return samples.values[rows, 0] - mean[0], np.sqrt(variance)


def _neighbourhood(count: int, neighbors: int | None, least: int) -> int | None:
    if neighbors is None:
        return None if count <= GLOBAL_UP_TO else DEFAULT_NEIGHBORS
    if not (neighbors >= least and float(neighbors).is_integer()):
        raise InputError(_("neighbors must be a whole number, {least} or more.").format(least=least))
    if count <= min(neighbors, MAX_GLOBAL):
        return None
    if neighbors > MAX_NEIGHBORS:
        raise LimitError(
            _(
                "{neighbors:,} neighbours are past the limit of {limit}. Use fewer, or, for up to "
                "{points:,} points, as many as there are points."
            ).format(neighbors=neighbors, limit=MAX_NEIGHBORS, points=MAX_GLOBAL)
        )
    return int(neighbors)
