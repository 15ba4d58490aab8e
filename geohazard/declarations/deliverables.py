"""Declares the tasks that each make one deliverable of a study."""

from typing import Literal

from geohazard.declarations.kinds import File, Kind, Lines, OutFile, OutFolder
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, option
from geohazard.declarations.zoning import DRAWING_SUFFIXES, PaperOptions

_REPORT_SUFFIXES = (".docx", ".html")


class OfStudy(Options):
    input: File = argument("Study file", suffixes=(".toml",))
    results: str | None = advanced(
        "The study's output folder", "What an earlier run fitted there is used again, which saves time."
    )


class SectionTask(Task, OfStudy, PaperOptions):
    command = "section"
    body = "tasks.deliverables:section"
    group = Group.DELIVER
    title = "Draw a section"
    help = (
        "Draws the strata, seam, aquifers, water levels, faults, and fractured and damaged zones along a "
        "line or a working face, with their uncertainty as bands."
    )
    example = {"input": "study.toml", "face": "5101"}

    line: Lines | None = option("Line", "A layer with one line, which may bend.")
    face: str | None = option("Working face", "Its name, in place of a line.")
    through: tuple[float, ...] | None = advanced(
        "Points on the line", "In place of a layer: easting, northing, easting, northing and so on."
    )
    seam: str | None = advanced("Seam", "In a study of several. Leave empty for the first.")
    output: OutFile = option("Section drawing", suffixes=DRAWING_SUFFIXES)


class Columns(Task, OfStudy, PaperOptions):
    command = "columns"
    function = "borehole_columns"
    body = "tasks.deliverables:columns"
    group = Group.DELIVER
    title = "Draw borehole columns"
    help = "Draws each borehole's log at 1:500, with its water levels and its fractured and damaged zones."
    accumulates = True
    example = {"input": "study.toml", "hole": ("ZK01",)}

    hole: tuple[str, ...] | None = option("Boreholes", "Their names. Leave empty for all that have a log.")
    format: Literal["pdf", "png", "svg", "dxf"] = option("Format")
    output: OutFolder = option("Output folder")


class FaceReport(Task, OfStudy):
    command = "face-report"
    body = "tasks.deliverables:face_report"
    group = Group.DELIVER
    title = "Write face reports"
    help = (
        "Writes a Word report on each working face: the verdict and why, a plan and a section, the "
        "structures met, P, M, T and H, the inflow, and the measures with their articles."
    )
    outputs = (Output("report", Kind.FILE, "Report"),)
    accumulates = True
    example = {"input": "study.toml", "face": ("5101",)}

    face: tuple[str, ...] | None = option("Working faces", "Their names. Leave empty for all.")
    output: OutFolder = option("Output folder")


class MineReport(Task, OfStudy):
    command = "mine-report"
    body = "tasks.deliverables:mine_report"
    group = Group.DELIVER
    title = "Write the mine's report"
    help = "Writes a study's report in Word or HTML: conclusions and measures, the maps, and an appendix."
    example = {"input": "study.toml"}

    output: OutFile = option("Report", suffixes=_REPORT_SUFFIXES)


class ChangesTask(Task, OfStudy):
    command = "changes"
    body = "tasks.deliverables:changes"
    group = Group.DELIVER
    title = "Report what changed"
    help = (
        "Compares a study with an earlier one: new boreholes and water levels, the ground and the faces "
        "that got worse or better, and why. Hydrographs are drawn from the ledger."
    )
    outputs = (Output("faces_worse", Kind.INTEGER, "Faces that got worse"),)
    example = {"input": "study.toml", "earlier": "study.toml"}

    earlier: File = option(
        "Earlier run",
        "The last_run.json in its output folder, or its study file.",
        suffixes=(".json", ".toml"),
    )
    output: OutFile = option("Report", suffixes=_REPORT_SUFFIXES)
