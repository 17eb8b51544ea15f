import io
import zipfile
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fidelign import InputError
from fidelign.formats.archives import Archive
from fidelign.formats.readers.docx import read_docx
from fidelign.formats.readers.epub import read_epub
from fidelign.formats.readers.odt import read_odt
from fidelign.formats.signatures import OLE

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
WORD_STYLES = """
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/><w:rPr><w:b/></w:rPr></w:style>
<w:style w:styleId="Own"><w:name w:val="Kapitel"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="Local"><w:name w:val="Titre 2"/></w:style>
<w:style w:styleId="Loop"><w:name w:val="Loop"/><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="V1"><w:name w:val="toc 1"/></w:style>
<w:style w:styleId="Code"><w:name w:val="Source Code"/></w:style>
<w:style w:styleId="Bullet"><w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="Fett"><w:name w:val="Strong"/><w:rPr><w:b/></w:rPr></w:style>
<w:style w:styleId="Menu"><w:name w:val="Menu"/><w:rPr><w:color w:val="FF0000"/></w:rPr></w:style>
<w:style w:styleId="H"><w:name w:val="Hyperlink"/><w:rPr><w:u w:val="single"/></w:rPr></w:style>
"""
NAMED_STYLES = "Title", "Preformatted_20_Text"
OPEN_STYLES = """
<style:style style:family="paragraph" style:name="Loud">
  <style:text-properties fo:font-weight="bold"/></style:style>
<style:style style:family="paragraph" style:name="P1"
  style:parent-style-name="Preformatted_20_Text"/>
<style:style style:family="text" style:name="B">
  <style:text-properties fo:font-weight="bold"/></style:style>
<style:style style:family="text" style:name="B2" style:parent-style-name="B"/>
<style:style style:family="text" style:name="I">
  <style:text-properties fo:font-style="italic"/></style:style>
<style:style style:family="text" style:name="De">
  <style:text-properties fo:language="de"/></style:style>
<style:style style:family="text" style:name="Hidden">
  <style:text-properties text:display="none"/></style:style>
"""


def pack(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def docx(body, footnotes="", endnotes="", namespace=TRANSITIONAL, prologue=""):
    def part(root, inside):
        return f'<w:{root} xmlns:w="{namespace}" xmlns:r="r" xmlns:mc="mc">{inside}</w:{root}>'

    link = '<Relationship Id="r1" Type="x/hyperlink" Target="https://example.org/"/>'
    return pack(
        {
            "_rels/.rels": '<R><R Type="x/officeDocument" Target="/word/main.xml"/></R>',
            "word/main.xml": prologue + part("document", f"<w:body>{body}</w:body>"),
            "word/_rels/main.xml.rels": f"<Relationships>{link}</Relationships>",
            "word/styles.xml": part("styles", WORD_STYLES),
            "word/footnotes.xml": part("footnotes", footnotes),
            "word/endnotes.xml": part("endnotes", endnotes),
            "word/header1.xml": part("hdr", p(r("Running title"))),
        }
    )


def p(runs, style="", properties=""):
    style = style and f'<w:pStyle w:val="{style}"/>'
    return f"<w:p><w:pPr>{style}{properties}</w:pPr>{runs}</w:p>"


def r(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{name}"/></w:r>' for name in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{result}{end}"


def odt(body, kind="text", **more):
    spaces = {"office": "office", "text": "text", "style": "style", "draw": "drawing", "fo": "fo"}
    declared = "".join(
        f' xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in (spaces | {"table": "table"}).items()
    )
    content = (
        f"<office:document-content{declared}><office:automatic-styles>{OPEN_STYLES}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    named = (f'<style:style style:family="paragraph" style:name="{n}"/>' for n in NAMED_STYLES)
    styles = f"<s{declared}><office:styles>{''.join(named)}</office:styles></s>"
    return pack({"content.xml": content, "styles.xml": styles, **more})


def epub(locked=None, spine=("nav", "two", "cover", "one")):
    members = {
        "META-INF/container.xml": '<c><rootfile full-path="book/a.opf"/></c>',
        "book/a.opf": "<package><metadata><language>de</language></metadata><manifest>"
        '<item id="one" href="a%20b.xhtml"/><item id="two" href="text/z.xhtml"/>'
        '<item id="nav" href="nav.xhtml" properties="nav"/>'
        '<item id="cover" href="c.png" media-type="image/png"/></manifest><spine>'
        + "".join(f'<itemref idref="{key}"/>' for key in spine)
        + "</spine></package>",
        "book/a b.xhtml": "<html><head><title/></head><body><p>Then <b>this</b>.</p></body></html>",
        "book/text/z.xhtml": "<html><body>\n<h1>First</h1></body></html>",
        "book/nav.xhtml": "<html><body><p>Contents</p></body></html>",
    }
    if locked:
        members["META-INF/encryption.xml"] = f'<e><CipherReference URI="{locked}"/></e>'
    return pack(members)


def shown(content):
    """Each block's kind and text, with its tags spelt out."""
    lines = []
    for block in content.blocks:
        text = block.text
        for at, role, _, kind, _ in reversed(block.tags):
            spelt = {"open": f"<{kind}>", "close": f"</{kind}>", "alone": f"<{kind}/>"}[role]
            text = text[:at] + spelt + text[at:]
        lines.append(text if block.kind == "paragraph" else f"{block.kind}: {text}")
    return lines


BOX = f"<w:txbxContent>{p(r('Boxed'))}</w:txbxContent>"


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            p(r("A", "<w:b/>"), "Own")
            + p(r("B"), "Local")
            + p(r("C"), properties='<w:outlineLvl w:val="2"/>')
            + p(r("D"), "Own", '<w:outlineLvl w:val="9"/>')
            + p(r("E"), "Loop"),
            ["heading: A", "heading: B", "heading: C", "D", "E"],
        ),
        (
            p(r("A"), "Bullet") + f"<w:tbl><w:tr><w:tc>{p(r('B'))}</w:tc></w:tr></w:tbl>",
            ["item: A", "cell: B"],
        ),
        (p(r("a = 1", "<w:b/>"), "Code") + p(r("b = 2"), "Code"), ["code: a = 1 b = 2"]),
        (
            p(
                r("Pl")
                + '<w:proofErr w:type="spellStart"/>'
                + r("ain ", '<w:lang w:val="de"/><w:b w:val="0"/>')
                + r("bo", "<w:i/><w:b/>")
                + r("ld", '<w:rStyle w:val="Fett"/>')
                + r(" ")
                + r("too ", "<w:b/><w:noProof/>")
                + r("File", '<w:rStyle w:val="Menu"/>')
            ),
            ["Plain <bold><italic>bo</italic>ld too </bold><style>File</style>"],
        ),
        (
            p(r("A") + f"<w:ins>{r('B')}</w:ins><w:del>{r('C')}</w:del>" + r("D", "<w:vanish/>"))
            + p(r("E"), properties="<w:rPr><w:del/></w:rPr>")
            + p(f"<w:moveFrom>{r('F')}</w:moveFrom><w:moveTo>{r('G')}</w:moveTo>"),
            ["AB", "EG"],
        ),
        (
            p(r("Fig. ") + field("SEQ Figure", r("1")) + field(" PAGE ", r("7")))
            + p(field('HYPERLINK "https://example.org"', r("Go", '<w:rStyle w:val="H"/>')))
            + p(f'<w:hyperlink r:id="r1">{r("Here")}</w:hyperlink>'),
            ["Fig. 1", "<link>Go</link>", "<link>Here</link>"],
        ),
        (
            p(field("TOC", r("One") + "</w:p><w:p>" + field("PAGEREF a", r("2")) + r("Two")))
            + p(r("Three"), "V1")
            + p(r("Text")),
            ["Text"],
        ),
        (p(field("TOC", r("One")).replace("end", "separate")) + p(r("Text")), ["Text"]),
        (
            p(
                f"{r('A')}<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing>"
                f"</mc:Choice><mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback>"
                f"</mc:AlternateContent><w:tab/><w:drawing/><w:t>B</w:t><w:br/></w:r>{r('C')}"
            ),
            ["A <image/>B<break/> C", "Boxed"],
        ),
    ],
)
def test_docx(body, expected, namespace):
    assert shown(read_docx(docx(body, namespace=namespace), "a.docx")) == expected


def test_docx_notes_follow_the_body_in_the_order_of_their_marks():
    def mark(kind, number):
        return f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>'

    def note(kind, number, text):
        return f'<w:{kind} w:id="{number}">{p(r(text))}</w:{kind}>'

    body = p("") + p(r("A") + mark("footnote", 3) + mark("endnote", 2) + mark("footnote", 2))
    footnotes = note("footnote", 1, "Unused") + note("footnote", 2, "Z") + note("footnote", 3, "X")
    content = read_docx(docx(body, footnotes, note("endnote", 2, "Y")), "a.docx")
    assert shown(content) == ["A" + 3 * "<footnote/>", "footnote: X", "footnote: Y", "footnote: Z"]
    assert content.blocks[0].place == "paragraph 2"


@given(st.lists(st.sets(st.sampled_from(["b", "i", "strike"])), min_size=1, max_size=10))
def test_each_letter_has_its_run_s_formatting(looks):
    runs = "".join(r("x", "".join(f"<w:{name}/>" for name in look)) for look in looks)
    (block,) = read_docx(docx(p(runs)), "a.docx").blocks
    ends = {tag.number: tag.at for tag in block.tags if tag.role == "close"}
    spans = [(tag.kind, tag.at, ends[tag.number]) for tag in block.tags if tag.role == "open"]
    names = {"bold": "b", "italic": "i", "strike": "strike"}
    assert [{names[k] for k, a, b in spans if a <= n < b} for n in range(len(looks))] == looks
    assert len(spans) <= sum(len(look) for look, _ in groupby(looks))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<text:h>A</text:h><text:p text:style-name="Title">B</text:p>'
            "<text:list><text:list-item><text:p>C</text:p></text:list-item></text:list>"
            "<table:table><table:table-cell><text:p>D</text:p></table:table-cell></table:table>"
            '<text:p text:style-name="P1">x<text:s/>= 1</text:p>',
            ["heading: A", "heading: B", "item: C", "cell: D", "code: x = 1"],
        ),
        (
            '<text:p><text:span text:style-name="De">A</text:span> <text:span text:style-name="B">'
            'B<text:span text:style-name="I">C</text:span></text:span><text:span '
            'text:style-name="B2">D</text:span> <text:a>E</text:a></text:p><text:p '
            'text:style-name="Loud"><text:span text:style-name="B">F</text:span></text:p>',
            ["A <bold>B<italic>C</italic>D</bold> <link>E</link>", "F"],
        ),
        (
            "<text:tracked-changes><text:p>Gone</text:p></text:tracked-changes>"
            "<text:table-of-content><text:p>Contents</text:p></text:table-of-content>"
            '<text:section text:display="none"><text:p>Secret</text:p></text:section>'
            "<text:p>A<office:annotation><text:p>Why?</text:p></office:annotation><text:span "
            'text:style-name="Hidden">B</text:span><text:page-number>3</text:page-number>C'
            "<text:sequence>1</text:sequence></text:p>",
            ["AC1"],
        ),
        (
            "<text:p>A<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>"
            "Note</text:p></text:note-body></text:note><draw:frame><draw:text-box><text:p>Boxed"
            "</text:p></draw:text-box></draw:frame> B<draw:frame><draw:image><text:p/></draw:image>"
            "</draw:frame></text:p><text:p>C</text:p>",
            ["A<footnote/> B<image/>", "Boxed", "C", "footnote: Note"],
        ),
    ],
)
def test_odt(body, expected):
    assert shown(read_odt(odt(body), "a.odt")) == expected


@pytest.mark.parametrize("locked", [None, "book/font.otf"])
def test_epub_follows_its_spine(locked):
    content = read_epub(epub(locked), "a.epub")
    assert shown(content) == ["heading: First", "Then <bold>this</bold>."]
    assert [block.place for block in content.blocks] == [
        "text/z.xhtml, line 2",
        "a b.xhtml, line 1",
    ]
    assert content.language == "de"


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
FAULTS = {
    "cut short": (read_docx, docx(p(r("A")))[:-40]),
    "is empty": (read_odt, b""),
    "not a ZIP archive": (read_docx, b"Plain text"),
    "a PDF file": (read_epub, b"%PDF-1.7"),
    "old binary": (read_docx, OLE + bytes(500)),
    "password": (read_docx, OLE + "EncryptedPackage".encode("utf-16-le")),
    "is encrypted": (read_odt, odt("", **{"META-INF/manifest.xml": "<encryption-data/>"})),
    "DRM": (read_epub, epub("book/a%20b.xhtml")),
    "manifest lacks": (read_epub, epub(spine=["lost"])),
    "not DOCX": (read_docx, odt("")),
    "spreadsheet": (read_odt, odt("", "spreadsheet")),
    "not well-formed": (read_docx, docx("<w:p>")),
    "256 deep": (read_odt, odt("<text:span>" * 300 + "</text:span>" * 300)),
    "multiply": (read_docx, docx("&e9;", prologue=f'<!DOCTYPE d [<!ENTITY e0 "ha">{LAUGHS}]>')),
    "unpacks to over 20 MB": (read_docx, docx(" " * 21_000_000)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_named_with_its_cause(cause):
    read, data = FAULTS[cause]
    with pytest.raises(InputError, match=f"^report.*{cause}"):
        read(data, "report")


def test_the_deepest_nesting_that_is_allowed_can_be_read():
    body = "<w:tbl><w:tr><w:tc>" * 82 + p(r("Deep")) + "</w:tc></w:tr></w:tbl>" * 82
    assert shown(read_docx(docx(body), "a.docx")) == ["cell: Deep"]


def test_too_many_members(monkeypatch):
    monkeypatch.setattr("fidelign.formats.archives.MOST_MEMBERS", 3)
    with pytest.raises(InputError, match="over 3 members"):
        Archive(pack(dict.fromkeys("abcd", "")), "a.docx", "DOCX")


def test_an_external_entity_is_never_loaded(tmp_path):
    (tmp_path / "private").write_text("private")
    prologue = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(InputError, match="not well-formed"):
        read_docx(docx(p(r("&e;")), prologue=prologue), "a.docx")


@given(st.randoms(), st.sampled_from([(read_docx, docx(p(r("A")))), (read_epub, epub())]))
def test_a_damaged_byte_is_reported_or_harmless(chance, sample):
    read, data = sample
    damaged = bytearray(data)
    damaged[chance.randrange(len(data))] ^= chance.randrange(1, 256)
    try:
        content = read(bytes(damaged), "a")
    except InputError:
        return
    assert shown(content) == shown(read(data, "a"))
