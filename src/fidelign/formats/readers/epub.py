"""EPUB 2 and 3."""

from fidelign.core.content import Block, Content
from fidelign.core.errors import InputError
from fidelign.formats.archives import Archive, member_at
from fidelign.formats.readers.html import read_html

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(data: bytes, name: str) -> Content:
    """The pages of the spine, in order, without the navigation document."""
    archive = Archive(data, name, "EPUB")
    rootfile = archive.parse("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if rootfile is None:
        raise InputError(f"{name} is damaged: its container.xml names no book")
    path = member_at("", rootfile.get("full-path", ""))
    package, locked = archive.parse(path), _encrypted(archive)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    blocks: list[Block] = []
    for key in dict.fromkeys(each.get("idref") for each in package.iterfind("{*}spine/{*}itemref")):
        if key not in items:
            raise InputError(f"{name} is damaged: its manifest lacks {key!r}, which its spine has")
        member = member_at(path, items[key].get("href", ""))
        if member in locked:
            raise InputError(f"{name} is encrypted with DRM. Use a copy without it")
        is_picture = items[key].get("media-type", "").startswith("image/")
        if is_picture or "nav" in items[key].get("properties", "").split():
            continue
        if (page := archive.read(member)).strip():
            found = read_html(page, f"{name}, {member}").blocks
            item = member.removeprefix(path[: path.rfind("/") + 1])
            blocks += [block._replace(place=f"{item}, {block.place}") for block in found]
    return Content(blocks, package.findtext("{*}metadata//{*}language", "").strip() or None)


def _encrypted(archive: Archive) -> set[str]:
    """The members that are. A book without DRM may list its fonts here."""
    references = (
        archive.parse(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in archive else ()
    )
    return {member_at("", each.get("URI", "")) for each in references}
