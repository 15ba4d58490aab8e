"""All that turns factors into index zones, and the file that freezes it for a later year."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from geohazard.errors import ModelFileError
from geohazard.models.model_file import INDEX_KIND, read_model_file, write_model_file
from geohazard.spatial.normal import Normal
from geohazard.terms.text import _


@dataclass(frozen=True)
class Factor:
    """``name`` is a key of the vocabulary, a header, or a fault factor. The range is in its standard unit."""

    name: str
    protective: bool
    low: float
    high: float

    def scaled(self, values: Any) -> Any:
        """0 at the safe end of the range and 1 at the other. Past the safe end, ground earns no credit."""
        if self.high <= self.low:
            return values * 0
        safe, worst = (self.high, self.low) if self.protective else (self.low, self.high)
        scaled = (values - safe) * (1 / (worst - safe))
        return scaled.at_least(0) if isinstance(scaled, Normal) else scaled.clip(0)


@dataclass(frozen=True)
class IndexModel:
    """``basis`` is the weighting that gave the weights."""

    index: str
    factors: tuple[Factor, ...]
    weights: tuple[float, ...]
    basis: str
    breaks: tuple[float, ...]
    fault_radius: float
    synthetic: bool

    def save(self, path: Path) -> None:
        write_model_file({"kind": INDEX_KIND, **asdict(self)}, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        content = read_model_file(path)
        if content.pop("kind") != INDEX_KIND:
            raise ModelFileError(
                _("{path} is not a frozen index. Give the index_model.json of an earlier run.").format(
                    path=path
                )
            )
        content["factors"] = [Factor(**factor) for factor in content["factors"]]
        content |= {key: tuple(content[key]) for key in ("factors", "weights", "breaks")}
        return cls(**content)
