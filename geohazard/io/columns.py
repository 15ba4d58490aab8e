"""Which column of a table holds which term."""

import pandas as pd

from geohazard.io.body import REPEAT_SUFFIX
from geohazard.io.cells import cell_text
from geohazard.io.numbers import share_of_numbers
from geohazard.io.source import Source
from geohazard.terms.questions import ask
from geohazard.terms.text import _, listing, suggestion
from geohazard.terms.vocabulary import Heading, Vocabulary, fold


class Columns:
    """Wherever a method takes a `name`, it may be a header, a term key, or any header of the same term."""

    def __init__(self, source: Source, frame: pd.DataFrame, vocabulary: Vocabulary) -> None:
        self.source = source
        self.frame = frame
        self.vocabulary = vocabulary
        self._chosen: dict[str, str | None] = {}
        self._readings = {header: self._plausible_readings(header) for header in frame}
        self._tell_rate_from_unit_inflow()

    @property
    def mapping(self) -> dict[str, str]:
        """The term key of each header that has one."""
        return {header: heading.term.key for header in self.frame if (heading := self.heading(header))}

    def assign(self, key: str, name: str) -> None:
        """Say that column `name` holds the term `key`. An empty name says that no column does."""
        self.vocabulary.term(key)
        header = self.column(name) if name else None
        self._chosen[key] = header
        for other, readings in self._readings.items():
            if not name:
                self._readings[other] = [heading for heading in readings if heading.term.key != key]
        if header is not None:
            self._readings[header] = [self.vocabulary.impose(header, key)]

    def is_assigned(self, key: str) -> bool:
        """Whether it was said, and not recognised, which column holds a term."""
        return key in self._chosen

    def readings(self, header: str) -> list[Heading]:
        """Everything that a column could hold, the surest first."""
        return self._readings[header]

    def candidates(self, key: str, *, loose: bool = False) -> list[str]:
        """The headers with the best claim to a term or, with `loose`, any claim."""
        if key in self._chosen:
            return [header] if (header := self._chosen[key]) else []
        claims = {
            header: (heading.loose, heading.loose and not heading.unit)
            for header, readings in self._readings.items()
            for heading in readings
            if heading.term.key == key
        }
        return [header for header, weak in claims.items() if loose or weak == min(claims.values())]

    def find(self, key: str) -> str | None:
        """The header of a term, or None. Asks where two columns could be meant."""
        known = self.vocabulary.term(key)
        headers = self.candidates(key)
        if known.role == "name":
            order = [fold(name) for name in known.loose]
            headers.sort(key=lambda header: order.index(fold(header)) if fold(header) in order else 0)
        elif not all(self.frame[header].equals(self.frame[headers[0]]) for header in headers[1:]):
            cause = _(
                "{label} could be in any of these columns: {headers}. "
                "Say which with the setting 'columns', as in {key}={first}."
            ).format(label=_(known.label), headers=listing(headers), key=key, first=headers[0])
            choices = {header: header for header in headers}
            return ask(("column", key), f"{self.source}: {cause}", choices, source=self.source)
        return headers[0] if headers else None

    def column(self, name: str) -> str:
        """The header that `name` stands for."""
        if name in self._readings and name not in self._chosen:
            return name
        if name in self.vocabulary.terms and (header := self.find(name)):
            return header
        alike = [header for header in self.frame if fold(name) in (fold(header), fold(_stem(header)))]
        if len(alike) > 1:
            raise self.source.error(
                _("'{name}' could be any of these columns: {headers}. Give the whole header.").format(
                    name=name, headers=listing(alike)
                )
            )
        if alike:
            return alike[0]
        for heading in self.vocabulary.readings(name)[:1]:
            if header := self.find(heading.term.key):
                return header
        missing = _("There is no column '{name}'.").format(name=name)
        raise self.source.error(f"{missing} {suggestion(name, self.frame.columns)}")

    def heading(self, name: str) -> Heading | None:
        """The term and unit under which a column is read."""
        readings = self._readings[self.column(name)]
        asked = [heading for heading in readings if heading.term.key == name]
        usual = [h for h in readings if h.term.role != "log" or h.term.key in self._chosen]
        return next(iter(asked or usual), None)

    def _tell_rate_from_unit_inflow(self) -> None:
        """A bare q is the unit inflow. So is a bare Q, except beside a drawdown or a q: it is the rate."""
        for header in (name for name in "Qq" if name in self.frame):
            beside = self.candidates("drawdown") or self.candidates("unit_inflow", loose=True) != [header]
            wrong = "unit_inflow" if header == "Q" and beside else "pumping_rate"
            self._readings[header] = [each for each in self._readings[header] if each.term.key != wrong]

    def _plausible_readings(self, header: str) -> list[Heading]:
        """A loose name such as 'lithology' is settled by what the column holds."""
        readings = self.vocabulary.readings(REPEAT_SUFFIX.sub("", header))
        surest = [heading for heading in readings if not heading.loose and heading.term.role != "log"]
        return surest or [h for h in readings if not h.loose or self._fits(header, h)]

    def _fits(self, header: str, heading: Heading) -> bool:
        column = self.frame[header]
        if heading.term.values:
            allowed = {fold(value) for value in heading.term.values}
            return any(fold(cell_text(cell)) in allowed for cell in column.iloc[:300])
        is_numeric = heading.term.role == "measure" or bool(heading.term.quantity)
        return not is_numeric or share_of_numbers(column) > 0.5 or column.isna().all()


def _stem(header: str) -> str:
    """A header without its unit or repeat number."""
    for mark in "(（[【/#":
        header = header.partition(mark)[0]
    return header
