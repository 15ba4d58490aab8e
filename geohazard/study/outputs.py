"""Writes a study's layers, rasters, tables and maps into its folder."""

import json
import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from geohazard.errors import DataWarning
from geohazard.io.raster.surface import write_surface
from geohazard.io.raster.zoning import ZoningFile
from geohazard.io.rows import with_columns
from geohazard.io.write import write_table
from geohazard.report.maps.plots import zonings_sheet
from geohazard.report.wording import area_listing, area_sentence
from geohazard.report.workings import face_listing, face_sentences
from geohazard.study.file import Study
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, Part
from geohazard.tasks.faces import check_records, write_faces
from geohazard.tasks.job import Layer, Result
from geohazard.tasks.zone import write_zones
from geohazard.terms.plain import plain
from geohazard.terms.text import _, listing


def write_study(study: Study, mine: Mine, remarks: list[str], folder: Path) -> Result:
    """The last component leads: its zoning is the task's, and is the one left visible in a GIS."""
    components = list(mine.components.values())
    lead = next((each for each in reversed(components) if each.zoning.scheme.levels), components[-1])
    result = Result(summary=list(dict.fromkeys(lead.caption.all_alerts)))
    for done, component in enumerate(components):
        mine.progress(_("Writing the zones"), done, len(components))
        _complete(mine, component)
    holes = _write_boreholes(mine, lead, folder, result)
    if faces := mine.workings.faces:
        verdicts = _face_verdicts(mine, lead)
        write_faces(faces, verdicts, lead.zoning, folder / "face_verdicts.gpkg", mine.job, result)
        result.files["face_verdicts"] = folder / "face_verdicts.gpkg"
        result.layers[-1] = replace(result.layers[-1], outline=True)
    for part in mine.parts.values():
        _write_layers(mine, part, folder, result)
    for component in sorted(components, key=lambda each: each is not lead):
        _write_zoning(mine, component, component is lead, folder, result)
    for part in mine.parts.values():
        _write_surfaces(mine, part, folder, result)
        result.summary += _summary(part)
        result.values[part.key] = part.values
    if faces:
        result.summary += face_sentences(verdicts)
    result.values |= lead.values
    _write_areas(components, folder, mine, result)
    _write_maps(mine, lead, folder, result)
    if mine.options.report:
        from geohazard.study.report import write_report

        write_report(study, mine, lead, holes, remarks, folder, result)
    _write_results(mine, remarks, folder, result)
    return result


def _complete(mine: Mine, component: Component) -> None:
    """Add what every zoning comes with: its map, areas, faces and the check against records."""
    zoning = component.zoning
    component.maps = {
        "zones": zonings_sheet({"": zoning}, component.caption, mine.crs, mine.overlays)
    } | component.maps
    component.listings = {"areas": area_listing(zoning, component.caption.synthetic)} | component.listings
    if faces := mine.workings.faces:
        component.listings["faces"] = face_listing(zoning, faces.geometries, faces.names)
    records, sentences = check_records(zoning, mine.workings, component.checked_by)
    if sentences:
        component.listings["records"] = records
        component.caveats += sentences


def _face_verdicts(mine: Mine, lead: Component) -> pd.DataFrame:
    others = {
        f"{key}_zone": each.listings["faces"].frame["verdict_name"]
        for key, each in mine.components.items()
        if each is not lead
    }
    return lead.listings["faces"].frame.assign(
        **others, **({"synthetic": True} if lead.caption.synthetic else {})
    )


def _write_boreholes(mine: Mine, lead: Component, folder: Path, result: Result) -> pd.DataFrame:
    columns = dict(mine.supplied)
    for part in mine.parts.values():
        columns |= part.columns
    columns |= {f"{key}_zone": each.zoning.at(mine.xy).astype(int) for key, each in mine.components.items()}
    added = pd.DataFrame(
        columns | ({"synthetic": True} if lead.caption.synthetic and not mine.table.synthetic else {})
    )
    holes = mine.points.to_geoframe(with_columns(mine.points.table, added))
    path = result.files["boreholes"] = folder / "assessed_boreholes.gpkg"
    write_table(holes, mine.job.stage(path))
    shown = next((each for each in (lead, *mine.components.values()) if each.hole_field), lead)
    result.layers.append(
        Layer(
            path=path,
            title=_("Assessed boreholes"),
            field=shown.hole_field,
            classes=shown.zoning.scheme.legend()[:-1] if shown.hole_field else (),
            label_field=mine.points.table.find("borehole"),
            hollow_field=shown.basis_field,
        )
    )
    return holes


def _write_layers(mine: Mine, part: Part, folder: Path, result: Result) -> None:
    for name, layer in part.layers.items():
        path = result.files[name] = folder / f"{name}.gpkg"
        write_table(layer.frame, mine.job.stage(path))
        shown = Layer(
            path=path, title=layer.title, label_field=layer.label_field, visible=bool(layer.label_field)
        )
        result.layers.append(shown)
    if part.model is not None:
        path = result.files[f"{part.key}_model"] = folder / f"{part.key}_model.json"
        part.model.save(mine.job.stage(path))


def _write_zoning(mine: Mine, component: Component, leads: bool, folder: Path, result: Result) -> None:
    raster, polygons = (folder / f"{component.key}_zones{suffix}" for suffix in (".tif", ".gpkg"))
    written = write_zones(
        ZoningFile(component.zoning, component.caption, mine.crs), raster, polygons, mine.job
    )
    files = {"zoning": raster, "polygons": polygons} | written.files
    result.files |= {f"{component.key}_{name}": path for name, path in files.items()} | (
        files if leads else {}
    )
    result.layers += written.layers if leads else [replace(written.layers[-1], visible=False)]
    component.values |= written.values


def _write_surfaces(mine: Mine, part: Part, folder: Path, result: Result) -> None:
    for name, named in part.surfaces.items():
        path = result.files[name] = folder / "surfaces" / f"{name}.tif"
        write_surface(mine.job.stage(path), named.surface, mine.crs, named.record)
        title = f"{named.title} ({named.record.unit})" if named.record.unit else named.title
        result.layers.append(Layer(path=path, title=title, visible=False))


def _summary(part: Part) -> list[str]:
    areas = [area_sentence(part.zoning)] if isinstance(part, Component) else []
    return [part.title, *(f"  {line}" for line in [*areas, *part.findings, *part.trust, *part.caveats])]


def _write_areas(components: list[Component], folder: Path, mine: Mine, result: Result) -> None:
    tables = {component.key: component.listings["areas"].frame for component in components}
    path = result.files["areas"] = folder / "areas.csv"
    write_table(pd.concat(tables, names=["zoning"]).reset_index(level=0), mine.job.stage(path))


def _write_maps(mine: Mine, lead: Component, folder: Path, result: Result) -> None:
    sheets = {
        f"{part.key}_{name}": sheet for part in mine.parts.values() for name, sheet in part.maps.items()
    }
    wanted = [
        (name, format) for name in sheets for format in dict.fromkeys(mine.options.maps) if format != "none"
    ]
    for done, (name, format) in enumerate(wanted):
        mine.progress(_("Drawing the maps"), done, len(wanted))
        path = result.files[f"{name}_{format}"] = folder / "maps" / f"{name}.{format}"
        mine.job.stage(path).write_bytes(sheets[name].render(format))
        if name == f"{lead.key}_zones":
            result.files.setdefault("map", path)
        if format == "png":
            result.figures.append(path)


def _write_results(mine: Mine, remarks: list[str], folder: Path, result: Result) -> None:
    """The scores for programs, and the list of files by which the next run knows what it leaves behind."""
    path = folder / "results.json"
    files = sorted({file.relative_to(folder).as_posix() for file in result.files.values()})
    try:
        earlier = [str(name) for name in json.loads(path.read_bytes())["files"]]
    except (OSError, ValueError, KeyError, TypeError):
        earlier = []
    if stale := [name for name in earlier if name not in files and (folder / name).exists()]:
        message = _("{folder} still holds files of an earlier run, which this one did not replace: {files}.")
        warnings.warn(message.format(folder=folder, files=listing(stale)), DataWarning, stacklevel=2)
    content = {
        "files": files + stale,
        "warnings": remarks,
        **{key: part.values for key, part in mine.parts.items()},
    }
    mine.job.stage(path).write_text(
        json.dumps(plain(content), indent=1, ensure_ascii=False), encoding="utf-8"
    )
    result.files["results"] = path
