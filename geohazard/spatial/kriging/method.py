"""The settings of kriging, and the solver that they make of some samples."""

from dataclasses import dataclass

from geohazard.errors import InputError, LimitError
from geohazard.spatial.kriging.global_solver import GlobalSolver
from geohazard.spatial.kriging.local_solver import LocalSolver
from geohazard.spatial.kriging.system import Solver
from geohazard.spatial.samples import Samples
from geohazard.spatial.variogram.fit import fit_variogram
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.text import _, suggestion
from geohazard.terms.threads import one_blas_thread

GLOBAL_UP_TO = 2_000
DEFAULT_NEIGHBORS = 32
MAX_NEIGHBORS = 500
MAX_GLOBAL = 10_000
LEAST_TO_FIT = 3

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

    @classmethod
    def checked(
        cls, count: int, variogram: Variogram | None, neighbors: int | None, trend: str | None, engine: str
    ) -> "Method":
        """From a user's settings, for this many samples."""
        variogram, trend = variogram or Variogram(), trend or "none"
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
        return cls(variogram, neighbors, False if neighbors and trend == "auto" else _TRENDS[trend], engine)

    def fitted(self, samples: Samples) -> "Method":
        if self.variogram.complete:
            return Method(self.variogram, self.neighbors, bool(self.trend), self.engine)
        with one_blas_thread():
            variogram, trend = fit_variogram(samples, self.variogram, self.trend)
        return Method(variogram, self.neighbors, trend, self.engine)

    def solver(self, samples: Samples) -> Solver:
        if self.engine == "native":
            return self.native_solver(samples)
        from geohazard.spatial.kriging.pykrige_solver import PyKrigeSolver

        return PyKrigeSolver(samples, self.variogram, bool(self.trend), self.neighbors)

    def native_solver(self, samples: Samples) -> GlobalSolver | LocalSolver:
        if self.neighbors:
            return LocalSolver(samples, self.variogram, bool(self.trend), self.neighbors)
        return GlobalSolver(samples, self.variogram, bool(self.trend))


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
