"""Documents as blocks and segments: HTML, Markdown, subtitles and text."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from texts import made_up

import fidelign
from fidelign import InputError
from fidelign.core.markup import Tag, join_tagged, renumber, share_out
from fidelign.formats.readers.table import format_of, read_content
from fidelign.text.segments import split_document


def read(text, name, **more):
    data = text.encode() if isinstance(text, str) else text
    return read_content(data, name, format_of(name), **more)


def marked(text, tags):
    """The text with [kind, kind] and {kind} where its tags stand."""
    for tag in reversed(tags):
        sign = {"open": "[%s ", "close": " %s]", "alone": "{%s}"}[tag.role] % tag.kind
        text = text[: tag.at] + sign + text[tag.at :]
    return text


def blocks(text, name):
    return [(each.kind, marked(each.text, each.tags)) for each in read(text, name).blocks]


def sentences(text, name, language="en"):
    document = split_document(name, read(text, name).blocks, language)
    return [marked(*document.segment([n])[:2]) for n in range(len(document.segments))]


PAGE = """<!doctype html><html lang=en><title>Mill</title><style>p {}</style>
<nav><a href=/>Home</a> Menu</nav><div class="site-header">The Valley Site</div>
<p><a href=a>Up</a> | <a href=b>Next</a></p>
<div class="content-beside-nav"><h1>The <em>old</em> mill<a href="#top">¶</a></h1>
<p>It was
   built in 1820.<sup><a href="#n1">1</a></sup> See <a href="map.html">the map</a>.
<ul><li>Oak<ul><li><b>Ash</b></ul><li>Elm<br>wood</ul>
<table><tr><th>Year<td>1820</table><pre>a  =
 1</pre><p hidden>Secret<div class=footnotes><p id=n1>Or 1821. <a href="#r1">↩</a></div></div>
<footer>© The Valley</footer><script>var p = "<p>no"</script></html><p>Late text"""
BLOCKS = [
    ("heading", "The [italic old italic] mill"),
    ("paragraph", "It was built in 1820.{footnote} See [link the map link]."),
    ("item", "Oak"),
    ("item", "[bold Ash bold]"),
    ("item", "Elm{break} wood"),
    ("cell", "Year"),
    ("cell", "1820"),
    ("code", "a = 1"),
    ("footnote", "Or 1821."),
]


def test_a_page_keeps_its_structure_and_loses_its_navigation():
    assert blocks(PAGE, "a.html") == [*BLOCKS, ("paragraph", "Late text")]
    assert [each.place for each in read(PAGE, "a.html").blocks[:3]] == [
        "line 4",
        "line 5",
        "line 7",
    ]


def test_markdown_gives_the_same_blocks():
    text = (
        "---\ntitle: Mill\n---\n# The *old* mill\n\nIt was\nbuilt in 1820.[^a] "
        "See [the map](map.html).\n\n"
        "- Oak\n  - **Ash**\n- Elm  \n  wood\n\n"
        "| Year |\n|---|\n| 1820 |\n\n```py\na  =\n 1\n```\n\n"
        "[^a]: Or 1821.\n"
    )
    assert blocks(text, "a.md") == BLOCKS
    assert [each.place for each in read(text, "a.md").blocks[:3]] == ["line 4", "line 6", "line 9"]


def test_a_page_of_nothing_but_navigation_is_still_read():
    assert blocks("<nav><p>Part one</nav>", "a.html") == [("paragraph", "Part one")]


@pytest.mark.parametrize(
    ("data", "charset"),
    [
        ('<meta charset="euc-kr"><p>물레방아는 오래되었다.'.encode("euc-kr"), None),
        ("<p>물레방아는 오래되었다.".encode("euc-kr"), "EUC-KR"),
        ("<p>물레방아는\n오래되었다.".encode(), "iso-8859-1"),
        ("<p>물레방아는 오래되었다.".encode("utf-16"), "nonsense"),
    ],
)
def test_a_page_s_encoding(data, charset):
    assert read(data, "a.html", charset=charset).blocks[0].text == "물레방아는 오래되었다."


def test_only_links_that_offer_a_language_are_language_links():
    page = (
        "<link rel=alternate hreflang=ja href=j><p><a href=1>Click here for English version</a>"
        "<a href=2>English literature</a><a href=3><img alt=Deutsch></a><a href=4>中文版</a>"
        "<a href=5>Spanish wine</a><a href=6>Version française</a><a href=7>here</a>"
    )
    assert [link[:2] for link in read(page, "a.html").links] == [
        ("j", "ja"), ("1", "en"), ("3", "de"), ("4", "zh"), ("6", "fr"),
    ]  # fmt: skip


def test_formatting_that_spans_sentences_is_in_each():
    assert sentences("<p>It <b>is old. It <i>turns</i>.</b> Good.", "a.html") == [
        "It [bold is old. bold]",
        "[bold It [italic turns italic]. bold]",
        "Good.",
    ]


@given(st.lists(st.sampled_from(["Ab. ", "Cd ", "<b>", "</b>", "<i>e</i> ", "<img>"]), max_size=14))
def test_sentences_joined_again_have_the_paragraph_s_formatting(pieces):
    def bold(text, tags):
        at = {tag.number: tag.at for tag in tags if tag.role == "open" and tag.kind == "bold"}
        spans = [
            range(at[tag.number], tag.at)
            for tag in tags
            if tag.role == "close" and tag.number in at
        ]
        return {n for span in spans for n in span if text[n] != " "}

    [block] = read("<p>So " + "".join(pieces), "a.html").blocks
    document = split_document("", [block], "en")
    whole = document.segment(range(len(document.segments)))
    assert whole.text == block.text
    assert bold(*whole[:2]) == bold(block.text, block.tags)
    assert [tag.role for tag in whole.tags].count("alone") == pieces.count("<img>")


def test_joining_undoes_a_cut():
    tags = Tag(0, "open", 1, "bold", "<b>"), Tag(7, "close", 1, "bold", "</b>")
    assert join_tagged(zip(["Ab.", "Cd."], share_out(tags, [(0, 3), (4, 7)]), strict=True)) == (
        "Ab. Cd.",
        tags,
    )


def test_tags_answer_each_other_by_code_and_then_by_kind():
    source = [Tag(0, "alone", n, "image", code) for n, code in enumerate("abc", 1)]
    target = [
        Tag(0, "alone", n, *own)
        for n, own in enumerate([("image", "x"), ("image", "a"), ("break", "")], 1)
    ]
    assert [tag.number for tag in renumber(source, target)] == [2, 1, 4]


SRT = """1
00:00:01,000 --> 00:00:03,000
<i>When the ice
is thick,</i>

2
00:00:03,000 --> 00:00:05,000
{\\an8}we cross. <font color="red">Come!</font>

3
00:01:09,500 --> 00:01:11,000
- How many?
- 12
"""
VTT = """WEBVTT - a title

NOTE nobody reads this

first
00:01.000 --> 00:03.000 align:start
<v Anna><i>When the <c.blue>ice</c>
is thick,</i>

NOTE nor
this

00:03.000 --> 00:05.000
we <00:03.500>cross. Come&#33;

last
01:09.500 --> 01:11.000
- How many?
- 12
"""


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (SRT, "a.srt"),
        (VTT, "a.vtt"),
        (SRT.replace("\n", "\r\n"), "a.txt"),
        (SRT.replace("\n\n", "\n"), "a.SRT"),
    ],
)
def test_cues_become_sentences_with_times(text, name):
    assert sentences(text, name) == [
        "[italic When the ice is thick, italic] we cross.", "Come!", "- How many?", "- 12",
    ]  # fmt: skip
    document = split_document(name, read(text, name).blocks, "en")
    assert [(round(a), round(b)) for a, b in document.times[:2]] == [(1, 4), (4, 5)]
    assert document.places[2].endswith("00:01:09.500")


def test_times_align_subtitles_whose_words_and_lengths_say_nothing(tmp_path):
    chance, clock, cues = random.Random(1), 0, []
    for source, target in zip(
        *(made_up(80, seed)[side] for side, seed in ((0, 1), (1, 2))), strict=False
    ):
        cues.append((clock := clock + chance.uniform(3, 6), source, target))
    for side, (rate, shift) in enumerate([(1, 0), (25 / 23.976, 9)], 1):
        stamp = lambda t: f"00:{int(t // 60):02}:{t % 60:06.3f}"  # noqa: E731
        (tmp_path / f"{side}.srt").write_text(
            "".join(
                f"{n}\n{stamp(cue[0] * rate + shift)} --> "
                f"{stamp((cue[0] + 2) * rate + shift)}\n{cue[side]}\n\n"
                for n, cue in enumerate(cues)
                if n % 9 != 4 * side
            ),
            "utf-8",
        )
    result = fidelign.align(tmp_path / "1.srt", tmp_path / "2.srt", assume_related=True)
    wanted = {cue[1:] for n, cue in enumerate(cues) if n % 9 not in (4, 8)}
    assert len(wanted & {pair[:2] for pair in result.pairs()}) > 0.9 * len(wanted)


def test_plain_text_loses_rules_bullets_and_running_titles():
    text = "\f".join(
        f"The Mill   page {n}\n\n{body}\n\n- {n} -\n"
        for n, body in enumerate(["One\n=====", "* Two.", "Three.", "Four.", "Five."])
    )
    assert [text for _, text in blocks(text, "a.txt")][1:-1] == [
        "One",
        "Two.",
        "Three.",
        "Four.",
        "Five.",
    ]


def test_line_numbers_are_not_text():
    lines = ["It is 12.", "", "We go.", "They stay.", "7 birds.", "End."]
    numbered = "".join(f"{n:3}\t{line}\n" for n, line in enumerate(lines, 1))
    assert [each.text for each in read(numbered, "a.txt", lines=True).blocks] == lines


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"%PDF-1.4\n", "a.html", "named as html but holds pdf"),
        (b"<html><p>Not found", "a.pdf", "named as pdf but holds html"),
        (b"\xd0\xcf\x11\xe0", "a.doc", "Save it as DOCX"),
        (b"<html><img src=a>", "a.html", "has no text"),
        (b"Just prose.", "a.srt", "has no cues"),
        (b"<div>" * 3000 + b"Deep", "a.html", "nested more than"),
        (bytes(range(256)) * 4, "a.md", "not a text file"),
    ],
)
def test_a_bad_document_is_named_with_its_cause(data, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(data, name)


def test_formatting_and_places_reach_the_tmx_across_formats(tmp_path):
    (tmp_path / "a.md").write_text("# The mill\n\nPress *Start* and then **Stop** at 5 &lt; 6.\n")
    (tmp_path / "b.html").write_text(
        "<h1>Die Mühle</h1>\n<p>Bei 5 &lt; 6 <strong>Stop</strong> nach <em>Start</em> drücken.",
        "utf-8",
    )
    fidelign.align(tmp_path / "a.md", tmp_path / "b.html", langs=("en", "de")).save(
        tmp_path / "c.tmx"
    )
    source, target = etree.parse(tmp_path / "c.tmx").findall(".//tu")[1].findall("tuv")
    numbers = [[(tag.get("x"), tag.text) for tag in each.iter("bpt")] for each in (source, target)]
    assert numbers == [[("1", "<em>"), ("2", "<strong>")], [("2", "<strong>"), ("1", "<em>")]]
    assert [prop.text for prop in target.iter("prop")] == [str(tmp_path / "b.html"), "line 2"]


PROSE = "The mill stands by the river, where the road crosses the old stone bridge."
LINKS = "<a href=a>Home</a>%s<a href=b>Products</a>%s<a href=c>Contact</a>"


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("<section id=the-file-menu><h2>File</h2><p>It opens.</section>", ["File", "It opens."]),
        ("<div class=cookie-recipe>Bake them.</div>", ["Bake them."]),
        ("<table class=menu><tr><td>Soup</table>", ["Soup"]),
        ("<header><h2>A title</h2></header>", ["A title"]),
        ("<div class=sidebar>A tip.</div>", ["A tip."]),
        ("<aside class=footnote><a href=u>example.org</a></aside>", ["example.org"]),
        ("<h3><button>Why?</button></h3><div hidden role=region>So.</div>", ["Why?", "So."]),
        ("<p>Press <button>OK</button>.</p><button>Top</button>", ["Press OK."]),
        ("<pre><![CDATA[a <b> c]]></pre>", ["a <b> c"]),
        ("<aside><h2>Meta</h2><a href=a>Log in or register</a></aside>", []),
        ("<div class=footer><h2>Contact</h2>Mill Lane 1</div>", []),
        ("<div class=cookie-notice>We use them.</div>", []),
        ('<a class=skip-link href="#a">Skip to content</a>', []),
        ("<h2>Past<span class=mw-editsection>[<a href=e>edit</a>]</span></h2>", ["Past"]),
        ("<p><span style='mso-list:Ignore'>·</span>Oak<video>No video</video>", ["Oak"]),
        (f"<center>{LINKS % (' - ', ' - ')}</center>", []),
        (f"<table><tr><td>{LINKS % ('<br>', '<br>')}<td><p>Welcome</table>", ["Welcome"]),
    ],
)
def test_text_is_told_from_navigation(markup, kept):
    found = read(f"<body><p>{PROSE}</p>{markup}", "a.html").blocks
    assert [each.text for each in found] == [PROSE, *kept]


def test_a_page_needs_no_body_tag():
    page = "<html><head><title>T</title><main>Oak</main><p>"
    assert blocks(page + "<span style='mso-bidi-font-weight:bold'>Ash", "a.html") == [
        ("paragraph", "Oak"),
        ("paragraph", "Ash"),
    ]


def test_markdown_s_common_extensions():
    text = (
        "::: part\n## Mill {#mill .title}\n:::\n\nRun `ls`{.sh} [now]{.big}.\n\n"
        '!!! note "Mind"\n    The step.\n\nOak\n:   A tree.'
    )
    assert [each for _, each in blocks(text, "a.md")] == [
        "Mill", "Run [code ls code] now.", "Mind", "The step.", "Oak", "A tree.",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "cause"), [("A\n\n" + ">" * 200 + " b", "nested"), ("A\n\n" + "[^" * 5000, "brackets")]
)
def test_markdown_over_a_limit_is_refused_and_not_cut(text, cause):
    with pytest.raises(InputError, match=f"a.md, line 3: .*{cause}"):
        read(text, "a.md")


def test_repetitive_markup_is_read():
    assert blocks("<!--a-->" * 120 + "Oak", "a.html") == [("paragraph", "Oak")]
    cue = "1\n00:00:01,000 --> 00:00:02,000\n" + "<i>- Oak\n" * 200
    assert max(len(each.tags) for each in read(cue, "a.srt").blocks) == 2
