"""Words for a Chinese reader in place of the names that programs read. English keeps the names."""

import re
from typing import Any

import pandas as pd

from geohazard.terms.text import _, current_language, word_label
from geohazard.terms.vocabulary import load_vocabulary

# The pieces of which our columns' names are made, besides the terms of the vocabulary.
NAME_PIECES = """
after aquiclude_m area_m2 assessed assumed at_risk basis caved_height_m chance_over_limit chance_reached
class class_name coefficient_limit combined conversion converted damage_depth_m damage_through
damage_through_aquiclude derived drawdown_needed_m extrapolated factor factors_missing factors_outside_range
floor flow_m3_h fracture_height_at_risk_m fracture_height_m general governed_by hatched_share
hazardous_length_m hazardous_m2 hazardous_stretches high index inrush known_water ks_statistic length_m low
lower m m2 measured mined_thickness_m model_has_skill name nearest_measured_hole not_assessed
outside_training_range over_limit predicted pressure_mpa probability protective_layer_m range
rate_at_10_m_l_s roadway_safe_pressure_mpa roadway_safe_thickness_m roadway_shortfall_m roof
roof_clearance_m scheme strength structure_distances synthetic synthetic_model three_zones to_intact_limit
to_strict_limit too_safe unconverted under_pressure unknown upper used verdict water water_bearing
water_class worst zone
""".split()  # noqa: SIM905


def readable_name(name: Any) -> Any:
    """A factor's or a column's name as words. One that is not ours stays as it is."""
    if current_language() == "en" or not isinstance(name, str):
        return name
    pieces = name.split("_")
    words: list[str] = []
    while pieces:
        known = ((count, _label("_".join(pieces[:count]))) for count in range(len(pieces), 0, -1))
        count, label = next(((count, label) for count, label in known if label), (1, pieces[0]))
        if label == pieces[0] and not words:
            return name
        words, pieces = [*words, label], pieces[count:]
    return " ".join(words)


def readable_table(frame: pd.DataFrame, own: Any = ()) -> pd.DataFrame:
    """With our names as words, in the headers and the cells. The user's ``own`` columns keep their cells."""
    if current_language() == "en":
        return frame
    frame, shapes = frame.copy(), getattr(frame, "active_geometry_name", None)
    for column, dtype in enumerate(frame.dtypes):
        if frame.columns[column] not in own and (dtype == object or dtype == "str"):  # noqa: E721
            frame.isetitem(column, frame.iloc[:, column].map(readable_cell))
    return frame.rename(
        columns=lambda name: (
            name if name == shapes else (_label(name) or name) if name in own else readable_name(name)
        )
    )


def readable_cell(value: Any) -> Any:
    """A cell that holds one of our names, or a list of them."""
    if current_language() == "en" or not (isinstance(value, str) and value.isascii() and value.islower()):
        return value
    words = re.split("[,;] ?", value)
    labels = [_label(word) or word_label("choice", word) for word in words]
    return value if labels == words else _(", ").join(labels)


def _label(name: str) -> str:
    if name in NAME_PIECES:
        return word_label("name", name)
    for known in load_vocabulary().terms.values():
        if name in (known.key, known.column):
            return (
                f"{_(known.label)} ({known.unit})" if known.unit and name == known.column else _(known.label)
            )
    return ""
