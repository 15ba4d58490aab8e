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
    """Open a saved model of any kind, ready to predict. Opening a model file runs no code.

    Parameters
    ----------
    path
        The JSON file that a model's ``save`` or a training task wrote.

    Examples
    --------
    >>> from geohazard import WaterClassModel, load_model
    >>> WaterClassModel(cv=0).fit([[1], [2], [8], [9]], [1, 1, 2, 2]).save("model.json")
    >>> load_model("model.json").output_names()
    ['1', '2']
    """
    return _model(Path(path))


def model_from_json(text: str) -> "FactorModel":
    """The model whose ``to_json`` gave this text."""
    return _model(Path("JSON"), text)


def _model(path: Path, text: str | None = None) -> "FactorModel":
    content = read_model_file(path, text)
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
