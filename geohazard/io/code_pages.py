"""The encoding of the text inside a binary or tagged file, which names its own code page."""

import codecs
import re
from collections.abc import Iterable

from geohazard.io.delimited import decode
from geohazard.io.source import Source

# Programs write these whatever the text is in.
_DEFAULTS = ("cp1252", "iso8859-1", "utf-8", "ascii")


def encoding_of(source: Source, stated: str, words: Iterable[bytes]) -> str:
    """The encoding given after the file name, else the code page `stated`, else that of the `words`."""
    if source.encoding:
        return decode(source, b"a")[1]
    codec = _codec(stated)
    sample = b"\n".join(word for word in dict.fromkeys(words) if not word.isascii())
    if not sample or codec not in (None, *_DEFAULTS):
        return codec or "utf-8"
    return decode(source, sample)[1]


def _codec(stated: str) -> str | None:
    """Python's name for 'ANSI_936', 'ANSI 1251', '88592' or 'GBK'. 'OEM' and 'System' name none."""
    name = re.sub(r"^(?:ansi|oem|dos|mbcs)[ _]*", "", stated.strip().lower())
    name = re.sub(r"^8859[-_]?", "iso8859-", name)
    try:
        codec = codecs.lookup(f"cp{name}" if name.isdecimal() else name).name
    except (LookupError, ValueError):
        return None
    return "gb18030" if codec in ("gbk", "gb2312") else codec
