"""Turn the bytes of a user's text file into text."""

import chardet

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252", "cp1250"]


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text and its encoding. Raises UnicodeDecodeError where the bytes are not text."""
    encoding = (
        encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    return data.decode(encoding or "utf-8"), (encoding or "utf-8").lower()
