"""Telling a mislabelled file by its first bytes."""

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_KINDS = {
    b"PK\x03\x04": "a ZIP archive",
    b"\x1f\x8b": "a gzip file without .gz in its name",
    b"%PDF-": "a PDF file",
    b"{\\rtf": "an RTF file",
    OLE: "an old binary Office file",
}


def other_kind(data: bytes) -> str | None:
    """What a file is by its first bytes, if it is empty or a well-known kind other than text."""
    if not data or data.isspace():
        return "empty"
    return next((kind for start, kind in _KINDS.items() if data.startswith(start)), None)
