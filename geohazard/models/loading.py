"""Opens a saved model of any kind."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from geohazard.errors import ModelFileError
from geohazard.models.model_file import INDEX_KIND, read_model_file
from geohazard.terms.text import _

if TYPE_CHECKING:
    from geohazard.models.base import FactorModel

# Named, not imported: opening one kind of model should not cost the other kinds' libraries.
_ESTIMATORS = {
    "inrush": ("inrush.model", "InrushModel"),
    "water-class": ("water_class", "WaterClassModel"),
    "source": ("source.model", "SourceModel"),
}


def load_model(path: str | PathLike[str]) -> "FactorModel":
    """The model that ``save`` wrote to ``path``, ready to predict."""
    content = read_model_file(Path(path))
    if content["kind"] == INDEX_KIND:
        raise ModelFileError(
            _("{path} holds a frozen index, not a trained model. Give it to 'index' as 'frozen'.").format(
                path=path
            )
        )
    if content["kind"] not in _ESTIMATORS:
        raise ModelFileError(
            _("{path} holds a kind of model that this version does not know. Upgrade GeoHazard.").format(
                path=path
            )
        )
    module, name = _ESTIMATORS[content["kind"]]
    estimator: type[FactorModel] = getattr(import_module(f"geohazard.models.{module}"), name)
    return estimator.from_content(content)
