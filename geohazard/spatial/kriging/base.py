"""What the kriging estimators share: scikit-learn's conventions, without the cost of importing it."""

import inspect
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import cKDTree

from geohazard.errors import InputError
from geohazard.spatial.kriging.global_solver import GlobalSolver
from geohazard.spatial.kriging.method import GLOBAL_UP_TO, MAX_NEIGHBORS, Fitted, Method
from geohazard.spatial.kriging.system import Solver
from geohazard.spatial.samples import Observations, Samples, positions
from geohazard.spatial.variogram.fit import THOROUGH
from geohazard.terms.text import _, suggestion


class KrigingEstimator:
    """The constructor only stores its arguments. ``fit`` sets the attributes that end in an underscore."""

    data_: Observations
    _method: Method
    _fitted: Fitted
    _effort = THOROUGH

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments. They take effect at the next ``fit``."""
        valid = self.get_params()
        for name in params.keys() - valid.keys():
            raise InputError(
                _("There is no {name} '{word}'. {hint}").format(
                    name=_("parameter"), word=name, hint=suggestion(name, valid)
                )
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        """Only plain data is stored. The solver is rebuilt on first use."""
        return {name: value for name, value in vars(self).items() if name != "solver"}

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=True))

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    @cached_property
    def solver(self) -> Solver:
        """The kriging system of the fitted samples."""
        self._check_fitted()
        return self._fitted.solver(self.data_.samples)

    @property
    def jumps_at_faults(self) -> bool:
        self._check_fitted()
        return self._fitted.faulted

    def error_covariance(self, xy: Any, others: Any = None) -> np.ndarray:
        """Of the errors at ``xy`` with those at ``others``, or with themselves.

        It is on the transformed scale, and leaves out the nugget.
        """
        xy, solver = positions(xy), self.solver
        if not isinstance(solver, GlobalSolver):
            distance = cKDTree(xy).query(solver.samples.xy)[0]
            near = solver.samples[np.argsort(distance, kind="stable")[:MAX_NEIGHBORS]]
            solver = GlobalSolver(near, solver.variogram, solver.trend, solver.effects)
        return solver.error_covariance(xy, xy if others is None else positions(others))

    def variogram_samples(self) -> Samples:
        """What the variogram describes: no wild samples, and the jumps at faults undone."""
        solver, samples = self.solver, self.data_.samples
        if solver.effects is None:
            return samples
        tame = np.delete(np.arange(len(samples)), [row for row, _excess in self._fitted.wild])
        rows = tame[:: -(-len(tame) // GLOBAL_UP_TO)]
        system = GlobalSolver(samples[rows], solver.variogram, solver.trend, solver.effects)
        jumps = system.loadings @ (system.loadings.T @ system.weights)
        return replace(system.samples, values=system.values + system.level - jumps)

    def _fit(self, data: Observations, method: Method) -> None:
        fitted = method.fitted(data.samples, self._effort)
        self.solver = fitted.solver(data.samples)
        self.data_, self._method, self._fitted = data, method, fitted

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.utils.validation import check_is_fitted

            check_is_fitted(self)
