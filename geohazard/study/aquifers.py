"""Finds the aquifers of a borehole table that gives each its own columns."""

from geohazard.io.table import Table


def aquifers_in_headers(table: Table, keys: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """The columns of each aquifer, where headers such as 太灰水压 and 奥灰水压 give a term for several."""
    found: dict[str, dict[str, str]] = {}
    for header in table.frame:
        for cut in range(1, len(header)):
            heading, aquifer = table.vocabulary.recognise(header[cut:]), header[:cut].strip(" _-")
            if heading and heading.term.key in keys and not heading.loose:
                found.setdefault(aquifer, {}).setdefault(heading.term.key, header)
    whole = {
        aquifer: columns for aquifer, columns in found.items() if keys[0] in columns and len(columns) > 1
    }
    return whole if len({columns[keys[0]] for columns in whole.values()}) == len(whole) > 1 else {}
