"""Formatting that is typed into a text, as in ``Click <b>OK</b>``, read as tags beside it."""

import re

from fidelign.core.markup import Role, Tag, Tags, renumber, share_out

_KINDS = {
    "bold": "b strong",
    "italic": "i em emphasis",
    "underline": "u",
    "strike": "s del",
    "code": "code tt kbd",
    "superscript": "sup",
    "subscript": "sub",
    "link": "a",
    "image": "img",
    "break": "br",
    "": "span font small big mark p li ul qt g x",
}
_KIND = {name: kind for kind, names in _KINDS.items() for name in names.split()}
# Only these names: in messages such as "usage: cat <file>", angle brackets hold words.
MARKUP = re.compile(rf"""</?({"|".join(_KIND)}|\d+)(?:\s+[\w:-]+=[^<>]*|\s*/)?>""", re.I)


def trim(text: str, tags: Tags) -> tuple[str, Tags]:
    """Without the white space around it."""
    bare = text.strip()
    if tags and len(bare) < len(text):
        start = len(text) - len(text.lstrip())
        return bare, share_out(tags, [(start, start + len(bare))])[0]
    return bare, tags


def lift(text: str, tags: Tags) -> tuple[str, Tags]:
    """The text without typed markup, and all its tags. Those that were typed count from -1 down.

    >>> text, tags = lift("Click <b>OK</b>", ())
    >>> text, [tag[:4] for tag in tags]
    ('Click OK', [(6, 'open', -1, 'bold'), (8, 'close', -1, 'bold')])
    """
    if "<" not in text:
        return text, tags
    given, lifted, removed = list(reversed(tags)), list[Tag](), 0
    waiting: dict[str, list[int]] = {}  # by name, the places in ``lifted`` of what may be closed
    for count, found in enumerate(MARKUP.finditer(text), 1):
        start, name = found.start(), found[1].lower()
        while given and given[-1].at < found.end():
            tag = given.pop()
            lifted.append(tag._replace(at=min(tag.at, start) - removed))
        role: Role = "alone"
        number = -count
        if found[0][1] != "/":
            waiting.setdefault(name, []).append(len(lifted))
        elif waiting.get(name):
            opener = waiting[name].pop()
            lifted[opener] = lifted[opener]._replace(role="open")
            role, number = "close", lifted[opener].number
        lifted.append(Tag(start - removed, role, number, _KIND.get(name, ""), found[0]))
        removed += len(found[0])
    lifted += (tag._replace(at=tag.at - removed) for tag in reversed(given))
    return MARKUP.sub("", text), tuple(lifted)


def lower(text: str, tags: Tags) -> tuple[str, Tags]:
    """Undo ``lift``."""
    pieces, kept, done, added = [], [], 0, 0
    for tag in tags:
        if tag.number < 0:
            pieces += [text[done : tag.at], tag.code]
            done, added = tag.at, added + len(tag.code)
        else:
            kept.append(tag._replace(at=tag.at + added))
    return "".join([*pieces, text[done:]]), tuple(kept)


def typed_as_in(source: Tags, target: Tags) -> Tags:
    """The target's tags, where those that were typed have the numbers of their source's."""
    typed = [
        tuple(tag._replace(number=-tag.number) for tag in tags if tag.number < 0)
        for tags in (source, target)
    ]
    numbers = iter(renumber(*typed))
    return tuple(
        tag._replace(number=-next(numbers).number) if tag.number < 0 else tag for tag in target
    )
