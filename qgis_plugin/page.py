"""The page that Processing's results viewer shows for a run: summary, warnings, plots and files."""

from __future__ import annotations

from base64 import b64encode
from html import escape
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingUtils

from .bundle import _

_STYLE = (
    "body{font-family:sans-serif;max-width:60em;margin:2em auto;padding:0 1em;line-height:1.4}"
    "p{white-space:pre-wrap;margin:.4em 0}img{max-width:100%;margin:1em 0}"
    ".warning{border-left:4px solid #de5f32;background:#fdf3e7;padding:.4em .8em}"
)


def write_page(title: str, result: dict[str, Any]) -> str:
    """Returns the page's path."""
    parts = [f'<!DOCTYPE html><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>']
    parts.append(f"<h1>{escape(title)}</h1>")
    parts += [f'<p class="warning">{escape(message)}</p>' for message in result["warnings"]]
    parts += [f"<p>{escape(line)}</p>" for line in result["summary"]]
    figures = [Path(figure) for figure in result["figures"]]
    for figure in figures:
        if figure.suffix.lower() == ".png":
            # Within the page, because a browser in a sandbox may see no other file.
            data = b64encode(figure.read_bytes()).decode()
            parts.append(f'<img src="data:image/png;base64,{data}" alt="{escape(figure.stem)}">')
    if files := dict.fromkeys(Path(file).absolute() for file in [*result["files"].values(), *figures]):
        links = [f'<li><a href="{escape(file.as_uri())}">{escape(file.name)}</a></li>' for file in files]
        parts += ["<h2>" + _("Files") + "</h2><ul>", *links, "</ul>"]
    page = QgsProcessingUtils.generateTempFilename("summary.html")
    Path(page).write_text("\n".join(parts), encoding="utf-8")
    return page
