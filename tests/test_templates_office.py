import io
import re
import zipfile
from itertools import accumulate

import pytest
import test_office
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from test_office import STRICT, TRANSITIONAL, docx, field, p, pack, r, shown

from fidelign.core.drafts import Doubt, Draft
from fidelign.core.markup import Tag
from fidelign.formats.readers.docx import read_docx
from fidelign.formats.readers.odt import read_odt
from fidelign.formats.templates.docx import open_docx
from fidelign.formats.templates.odt import open_odt

W = f"{{{TRANSITIONAL}}}"
RED, BOLD = '<w:color w:val="FF0000"/>', "<w:b/>"
TAB, IMAGE = "<w:r><w:tab/></w:r>", "<w:r><w:drawing/></w:r>"
NOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'
BOX = f"<w:txbxContent>{p(r('Boxed'))}</w:txbxContent>"
BOXES = (
    f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
    f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
)


def link(runs):
    return f'<w:hyperlink r:id="r1">{runs}</w:hyperlink>'


def bookmark(runs):
    return f'<w:bookmarkStart w:id="1" w:name="a"/>{runs}<w:bookmarkEnd w:id="1"/>'


def control(runs):
    return f"<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr><w:sdtContent>{runs}</w:sdtContent></w:sdt>"


def span(text, style):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def odt(body, **more):
    """With the standard's name for the namespace of formatting, which the reader does not need."""
    parts = members(test_office.odt(body, **more)).items()
    return pack({name: data.replace(b":fo:", b":xsl-fo-compatible:") for name, data in parts})


def tree(data, member="word/main.xml"):
    return etree.fromstring(members(data)[member])


def draft(spelt, *doubts):
    """From text with tags such as <1>, </1> and <2/>."""
    text, tags = "", []
    for closes, number, alone, character in re.findall(r"<(/?)(\d+)(/?)>|(.)", spelt, re.S):
        if number:
            role = "close" if closes else "alone" if alone else "open"
            tags.append(Tag(len(text), role, int(number)))
        text += character
    return Draft(text, tuple(tags), doubts)


def filled(template, *drafts, language="de"):
    return template.fill([draft(d) if isinstance(d, str) else d for d in drafts], language)


def word(body, *drafts, language="de"):
    return filled(open_docx(docx(body), "a.docx"), *drafts, language=language)


def outline(element):
    """A Word paragraph in short: {properties:text}, name(content), and <name> for the rest."""
    parts = []
    for child in element:
        name = etree.QName(child).localname
        if name == "r":
            looks = {etree.QName(each).localname for each in child.iterfind("{*}rPr/*")} - {"lang"}
            inside = outline(child)
            parts.append(f"{{{','.join(sorted(looks))}:{inside}}}" if looks else inside)
        elif name in ("t", "instrText", "delText"):
            parts.append(child.text)
        elif name == "fldChar":
            parts.append({"begin": "[", "separate": "|", "end": "]"}[child.get(f"{W}fldCharType")])
        elif name not in ("pPr", "rPr", "sdtPr"):
            parts.append(f"{name}({outline(child)})" if len(child) else f"<{name}>")
    return re.sub(r"\{([\w,]+):([^}]*)\}\{\1:", r"{\1:\2", "".join(parts))


def comments(data):
    return [list(each.itertext()) for each in tree(data, "word/comments.xml")]


WORD_CASES = {
    "tags in another order": (
        r("A ") + r("bold", BOLD) + r(" and ") + link(r("link")) + NOTE + IMAGE,
        "<4/><2>Verweis</2><3/> und <1>fett</1>",
        "<drawing>hyperlink(Verweis)<footnoteReference> und {b:fett}",
    ),
    "a pair twice, and another not at all": (
        link(r("turn on")) + r(" it ") + r("now", BOLD),
        "<1>schalte</1> es <1>ein</1>",
        "hyperlink(schalte) es hyperlink(ein)",
    ),
    "tags nested anew": (
        r("a", BOLD) + r(" and ") + r("b", "<w:i/>"),
        "<1>x<2>y</2></1>",
        "{b:x}{b,i:y}",
    ),
    "text outside a tag that held all": (
        r("All", BOLD + RED),
        "<1>Alles</1> da",
        "{b,color:Alles}{color: da}",
    ),
    "a name keeps its colour": (
        r("Start ") + r("Emacs", RED) + r(" at once"),
        "Sofort einmal Emacs starten",
        "Sofort einmal {color:Emacs} starten",
    ),
    "a colour up to a landmark": (
        r("Warning:", RED) + r(" the plate is hot"),
        "Wichtiger Hinweis: heiß",
        "{color:Wichtiger Hinweis:} heiß",
    ),
    "tabs": (
        TAB + r("Last name:") + TAB + r("the family's"),
        "Nachname: der Familie",
        "<tab>Nachname:<tab>der Familie",
    ),
    "spaces around an image": (
        r("Press ") + IMAGE + r(" now, or ") + IMAGE + r(" later"),
        "Später <2/>oder jetzt <1/> drücken",
        "Später <drawing> oder jetzt <drawing> drücken",
    ),
    "a line break": (
        r("One") + "<w:r><w:br/><w:t>two</w:t></w:r>",
        "Eins<1/> zwei",
        "Eins<br>zwei",
    ),
    "page numbers": (
        r("Page ") + field("PAGE", r("1")) + r(" of ") + field("NUMPAGES", r("9")),
        "Seite von",
        "Seite [PAGE|1] von [NUMPAGES|9]",
    ),
    "a caption": (
        bookmark(r("Figure ") + field("SEQ F", r("3"))) + r(": A cat"),
        "Abb. 3: Katze",
        "<bookmarkStart>Abb. [SEQ F|3]<bookmarkEnd>: Katze",
    ),
    "a field that is a link": (
        field('HYPERLINK "u"', r("turn on")) + r(" it"),
        "<1>mach</1> es <1>an</1>",
        '[HYPERLINK "u"|mach] es [HYPERLINK "u"|an]',
    ),
    "a content control": (
        r("Dear ") + control(r("Ada")) + r(", hello"),
        "Hallo, liebe Ada",
        "Hallo, liebe sdt(sdtContent(Ada))",
    ),
    "changes, hidden text and an equation": (
        r("Take ")
        + "<w:del><w:r><w:delText>2</w:delText></w:r></w:del>"
        + f"<w:ins>{r('3')}</w:ins>{r(' eggs')}{r('psst', '<w:vanish/>')}<w:oMath/>",
        "Nimm 3 Eier",
        "Nimm del(2)ins(3) Eier{vanish:psst}<oMath>",
    ),
    "ruby": (
        f"<w:r><w:ruby><w:rt>{r('ねこ')}</w:rt><w:rubyBase>{r('猫')}</w:rubyBase></w:ruby></w:r>",
        "Katze",
        "Katze",
    ),
    "text stays text": (r("A"), "<w:b/> &amp;\x00\ud800 ]]>", "<w:b/> &amp; ]]>"),
}


@pytest.mark.parametrize("case", WORD_CASES)
def test_word_paragraph(case):
    runs, translation, expected = WORD_CASES[case]
    result = word(p(runs), translation)
    assert outline(tree(result).find(".//{*}p")) == expected
    assert b"dataBinding" not in members(result)["word/main.xml"]


@pytest.mark.parametrize("case", WORD_CASES)
def test_a_doubted_copy_of_the_source_changes_nothing_else(case):
    data = docx(p(WORD_CASES[case][0]))
    template = open_docx(data, "a.docx")
    block = template.slots[0].block
    result = template.fill([Draft(block.text, block.tags, (Doubt(0, 0, "no match"),))], "de")
    after = re.sub(r"<comment\w+>", "", outline(tree(result).find(".//{*}p")))
    assert after == outline(tree(data).find(".//{*}p"))


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("In Tabelle 3 steht mehr", "In ([REF a|Tabelle 3]) steht mehr"),
        ("Siehe oben", "Siehe ([REF a|oben])"),
    ],
)
def test_a_field_that_is_placed_by_estimate_gets_a_comment(translation, expected):
    result = word(p(r("For more see ") + field("REF a", r("Table 3")) + r(" now")), translation)
    written = outline(tree(result).find(".//{*}p")).replace("<commentRangeStart>", "(")
    assert written.replace("<commentRangeEnd><commentReference>", ")") == expected
    assert comments(result) == [["check formatting"]]


def test_a_number_s_field_never_swallows_a_word():
    result = word(p(r("Step ") + field("SEQ S", r("1"))), "Erster Schritt")
    assert "[SEQ S|]" in outline(tree(result).find(".//{*}p"))


def test_joined_paragraphs():
    capital = p(r("O", '<w:sz w:val="99"/>'), properties='<w:framePr w:dropCap="drop"/>')
    deleted = p(r("Two "), properties="<w:rPr><w:del/></w:rPr>")
    result = word(capital + p(r("nce")) + deleted + p(r("halves")), "Einst", "Zwei Hälften")
    assert [outline(each) for each in tree(result).iter("{*}p")] == [
        *("{sz:E}", "inst", "", "Zwei Hälften")
    ]


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT])
def test_word_slots_are_the_reader_s_blocks_then_contents_and_margins(namespace):
    entry = link(r("1.2") + TAB + r("Cats") + TAB + field("PAGEREF a", r("7")))
    body = p(field("TOC", entry + "</w:p><w:p>")) + p(r("x = 1"), "Code") + p(r("A") + NOTE + BOXES)
    parts = members(docx(body, f'<w:footnote w:id="2">{p(r("N"))}</w:footnote>', "", namespace))
    parts["word/_rels/main.xml.rels"] = '<R><R Type="x/header" Target="header1.xml"/></R>'
    template = open_docx(data := pack(parts), "a.docx")
    blocks = [slot.block for slot in template.slots]
    assert blocks[:3] == read_docx(data, "a.docx").blocks[1:]
    assert [block[:1] + block[3:4] for block in blocks[3:]] == [("Cats", ()), ("Running title", ())]

    box, note, header = (draft(text, Doubt(0, 4, "80%")) for text in ("Kasten", "Note", "Kopf"))
    result = filled(template, "B<1/>", box, note, "Katzen", header)
    root = tree(result)
    assert [each.text for each in root.find(".//{*}hyperlink").iter("{*}t")] == [
        *("1.2", "Katzen", "7")
    ]
    assert ["".join(box.itertext()) for box in root.iter("{*}txbxContent")] == ["Kasten"] * 2
    assert "".join(tree(result, "word/header1.xml").itertext()) == "Kopf"
    assert "".join(tree(result, "word/footnotes.xml").itertext()) == "Note"
    assert comments(result) == [
        ["80%", "Text box: Kasten"],
        ["80%", "Footnote: Note"],
        ["80%", "Header: Kopf"],
    ]
    assert [len(each.findall("{*}r/{*}commentReference")) for each in root[0]] == [1, 0, 0, 2]


def test_word_doubts_join_the_comments_that_are_there():
    parts = members(docx(p(r("One. Two."))))
    parts["[Content_Types].xml"] = "<Types/>"
    parts["word/comments.xml"] = (
        f'<w:comments xmlns:w="{TRANSITIONAL}"><w:comment w:id="7">Old</w:comment></w:comments>'
    )
    doubt = Doubt(6, 11, "85%", 85, "Two <more>.")
    result = filled(open_docx(pack(parts), "a.docx"), draft("Eins. Zwei.", doubt))
    assert outline(tree(result).find(".//{*}p")) == (
        "Eins. <commentRangeStart>{highlight:Zwei.}<commentRangeEnd><commentReference>"
    )
    assert comments(result) == [["Old"], ["85%", "In the memory: Two <more>."]]
    added = tree(result, "word/comments.xml")[1]
    assert (added.get(f"{W}id"), added.get(f"{W}author")) == ("8", "Fidelign")
    assert tree(result).find(".//{*}commentReference").get(f"{W}id") == "8"
    assert tree(result, "[Content_Types].xml")[0].get("PartName") == "/word/comments.xml"
    assert tree(result, "word/_rels/main.xml.rels")[-1].get("Target") == "comments.xml"


def test_word_language_and_direction():
    body = p(r("Use apt", '<w:b/><w:lang w:val="en"/>'), properties='<w:jc w:val="both"/>')
    result = word(body, "<1>שלום apt</1>", language="he_IL")
    assert [each.tag for each in tree(result, "word/styles.xml")[0][1]] == [f"{W}b", f"{W}bCs"]
    paragraph = tree(result).find(".//{*}p")
    assert outline(paragraph) == "{b,bCs,rtl:שלום }{b,bCs:apt}"
    assert [each.tag for each in paragraph[0]] == [f"{W}bidi", f"{W}jc"]
    assert [each.tag.removeprefix(W) for each in paragraph[1][0]] == ["b", "bCs", "rtl", "lang"]
    assert paragraph.find(".//{*}lang").attrib == {f"{W}bidi": "he-IL"}

    paragraph = tree(word(p(r("שלום", "<w:rtl/>"), properties="<w:bidi/>"), "Hallo"))[0][0]
    assert (outline(paragraph), paragraph[0][0].get(f"{W}val")) == ("Hallo", "0")
    assert paragraph.find(".//{*}lang").attrib == {f"{W}val": "de"}


@pytest.mark.parametrize(
    ("inside", "translation", "expected"),
    [
        (
            f"A {span('b' + span('c', 'I'), 'B')} <text:a>d</text:a><draw:frame/>",
            "<4/><3>w</3> <2>x</2> <1>y</1> z",
            "<image/><link>w</link> <italic>x</italic> <bold>y</bold> z",
        ),
        (span("All", "B"), "<1>Alles</1> & <b>\x01", "<bold>Alles</bold> & <b>"),
        ("A<text:line-break/>b", "X<1/> y", "X<break/> y"),
    ],
)
def test_odt_tags(inside, translation, expected):
    result = filled(open_odt(odt(f"<text:p>{inside}</text:p>"), "a.odt"), translation)
    assert shown(read_odt(result, "a.odt")) == [expected]


def test_odt_italics_in_a_styled_link_follow_a_tag():
    body = f"<text:p><text:a>{span(span('Tip', 'I') + ' one', 'Link')}</text:a></text:p>"
    result = filled(open_odt(odt(body), "a.odt"), "<1>Erster <2>Tipp</2></1>")
    assert shown(read_odt(result, "a.odt")) == ["<link>Erster <italic>Tipp</italic></link>"]


def open_outline(element):
    """An OpenDocument paragraph in short, without its spans."""
    text = element.text or ""
    for child in element:
        name, inside = etree.QName(child).localname, open_outline(child)
        text += (inside if name == "span" else f"{name}({inside})") + (child.tail or "")
    return text


@pytest.mark.parametrize(
    ("inside", "translation", "expected"),
    [
        (
            "Page <text:page-number>1</text:page-number> of <text:page-count>9</text:page-count>",
            "Seite von",
            "Seite page-number(1) von page-count(9)",
        ),
        (
            "<text:bookmark/>Figure <text:sequence>3</text:sequence>:<text:tab/>A cat",
            "Abb. 3: Katze",
            "bookmark()Abb. sequence(3):tab()Katze",
        ),
        (f"Yes. <text:s/>No{span('psst', 'Hidden')}", "Ja. Nein", "Ja. Neinpsst"),
        ("A", "a  b\tc", "a s()btab()c"),
        (
            "<text:date>May 2020</text:date>",
            draft("Mai 2020", Doubt(0, 3, "85%", 85, "May 2021")),
            "annotation(creator(Fidelign)p(85%)p(In the memory: May 2021))"
            "date(Mai 2020)annotation-end()",
        ),
    ],
)
def test_odt_keeps_what_has_no_tag(inside, translation, expected):
    result = filled(open_odt(odt(f"<text:p>{inside}</text:p>"), "a.odt"), translation)
    assert open_outline(tree(result, "content.xml").find(".//{*}p")) == expected


def test_odt_notes_contents_and_margins():
    note = "<text:note><text:note-body><text:p>Note</text:p></text:note-body></text:note>"
    entry = "<text:p><text:a>Cats<text:tab/>7</text:a></text:p>"
    body = f"<text:table-of-content>{entry}</text:table-of-content><text:p>A{note}</text:p>"
    parts = members(odt(body, mimetype="x"))
    page = (
        "<style:master-page><style:footer><text:p>Foot</text:p></style:footer></style:master-page>"
    )
    parts["styles.xml"] = parts["styles.xml"].replace(
        b"</s>", f"<office:master-styles>{page}</office:master-styles></s>".encode()
    )
    template = open_odt(pack(parts), "a.odt")
    assert [slot.block.text for slot in template.slots] == ["A", "Note", "Cats", "Foot"]
    result = filled(template, "B<1/>", "Notiz", "Katzen", "Fuß")
    assert open_outline(tree(result, "content.xml").find("{*}body/{*}text")) == (
        "table-of-content(p(a(Katzentab()7)))p(Bnote(note-body(p(Notiz))))"
    )
    assert "".join(tree(result, "styles.xml").itertext()) == "Fuß"
    first = zipfile.ZipFile(io.BytesIO(result)).infolist()[0]
    assert (first.filename, first.compress_type) == ("mimetype", zipfile.ZIP_STORED)


def test_odt_language_direction_and_highlight():
    template = open_odt(odt('<text:p text:style-name="Loud">Hi</text:p>'), "a.odt")
    root = tree(
        filled(template, draft("שלום", Doubt(0, 4, "85%")), language="he-IL"), "content.xml"
    )

    def properties(name):
        (style,) = set(root.find(f".//{{*}}{name}").values())
        found = root.xpath("*/*[@*[local-name() = 'name'] = $style]/*", style=style)
        return {etree.QName(key).localname: value for each in found for key, value in each.items()}

    assert properties("p") == {
        "font-weight": "bold",
        "font-weight-complex": "bold",
        "writing-mode": "rl-tb",
        "text-align": "right",
    }
    assert properties("span") == {
        "background-color": "#ffff00",
        "language-complex": "he",
        "country-complex": "IL",
    }


@pytest.mark.parametrize(
    ("opener", "data"),
    [(open_docx, docx(p(r("A")) + p(r("B")))), (open_odt, odt("<text:p>A</text:p>" * 2))],
    ids=["docx", "odt"],
)
def test_nothing_changes_without_a_translation(opener, data):
    template = opener(data, "a")
    result = template.fill([None, Draft(template.slots[1].block.text)], "de")
    assert list(members(result).items()) == list(members(data).items())


TEXTS = st.text("ab1 .猫", min_size=1, max_size=6)
RUNS = st.recursive(
    st.builds(r, TEXTS, st.sampled_from(["", BOLD, RED, "<w:i/>", "<w:vanish/>"]))
    | st.sampled_from([TAB, IMAGE, "<w:r><w:br/></w:r>", field("PAGE", r("7"))]),
    lambda runs: st.builds(
        lambda wrap, inside: wrap("".join(inside)),
        st.sampled_from([str, link, bookmark, control, lambda inside: field("REF a", inside)]),
        st.lists(runs, min_size=1, max_size=4),
    ),
    max_leaves=12,
)


@given(RUNS, st.text("ab1 .猫", max_size=20), st.data())
def test_any_draft_is_written_whole_and_nothing_is_lost(runs, text, choices):
    data = docx(p(r("x") + runs))
    template = open_docx(data, "a.docx")
    tags = template.slots[0].block.tags
    places = st.lists(st.integers(0, len(text)), min_size=len(tags) + 2, max_size=len(tags) + 2)
    start, end, *rest = choices.draw(places)
    moved = tuple(tag._replace(at=at) for tag, at in zip(tags, sorted(rest), strict=True))
    result = template.fill([Draft(text, moved, (Doubt(*sorted((start, end)), "?"),))], "de")

    written = "".join(block.text for block in read_docx(result, "a.docx").blocks)
    assert written.replace(" ", "") == text.replace(" ", "")
    before, after = (outline(tree(each).find(".//{*}p")) for each in (data, result))
    for kept in "<tab>", "<br>", "<drawing>", "[PAGE|7]", "[REF a|", "]", "sdtContent":
        assert after.count(kept) == before.count(kept)
    steps = [1 if edge == "Start" else -1 for edge in re.findall(r"<bookmark(\w+)>", after)]
    assert (len(steps), min(accumulate(steps, initial=0))) == (before.count("<bookmark"), 0)
