"""The findings in words, tables and plots. The terminal and the HTML report show the same."""

from textwrap import shorten

from fidelign.formats.report import Figure, Section, Table
from fidelign.jobs.statistics.findings import Comparison, Findings, Keyword, SideStats
from fidelign.plots.inline import bars, curves, histogram

_EXAMPLE = 140  # characters
_OCTAVE = 8  # bins of the length ratios
_TRACE = 0.005  # a smaller share of a language is not worth a mention


def sections(found: Findings) -> list[Section]:
    """Size, quality, and whichever of the others there is something to say about."""
    names = [
        f"{role}{side.language}"
        for role, side in zip(
            ("source, ", "target, ") if len(found.sides) == 2 else ("",), found.sides, strict=True
        )
    ]
    unit = "pairs" if len(names) == 2 else "segments"
    return [
        _size(found, names, unit),
        _quality(found, names, unit),
        *([_comparison(found.against, found.sides[found.against.side])] if found.against else []),
        *([_peculiar(found)] if found.peculiar_translations else []),
    ]


def _size(found: Findings, names: list[str], unit: str) -> Section:
    sides = found.sides
    rows = [
        ["words", *(f"{side.words:,}" for side in sides)],
        ["characters", *(f"{side.characters:,}" for side in sides)],
        ["words in a segment", *(f"{side.words / found.segments:.1f}" for side in sides)],
        ["vocabulary", *(f"{side.vocabulary:,}" for side in sides)],
        ["words seen once", *(f"{side.seen_once:,}" for side in sides)],
        # Good and Turing's estimate, which is the slope at the end of the growth curve.
        ["new words in more such text", *(_share(side.seen_once, side.words) for side in sides)],
    ]
    growth = {name: side.growth for name, side in zip(names, sides, strict=True)}
    summary = f"{found.segments:,} {unit}."
    if found.sample < found.segments:
        summary += f" Counts are exact, and estimates are from a sample of {found.sample:,}."
    table = Table("Words", ["", *names], rows, "<" + ">" * len(sides))
    plot = Figure("Vocabulary growth", curves(growth, "words read", "different words"))
    return Section("Size", summary, [table, plot])


def _quality(found: Findings, names: list[str], unit: str) -> Section:
    sides, ratios, noise = found.sides, found.length_ratios, found.noise
    summary = (
        f"{_counted(found.duplicates, found.segments)} {unit} are duplicates, and "
        f"{_counted(found.near_duplicates, found.segments)} more are near duplicates."
    )
    rows = [
        ["empty", *(_counted(side.empty, found.segments) for side in sides)],
        ["repeated", *(_counted(side.repeated, found.segments) for side in sides)],
        ["languages", *map(_languages, sides)],
    ]
    parts: list[Table | Figure] = [Table("Segments", ["", *names], rows, "<" * (len(sides) + 1))]
    if noise:
        summary = f"About {noise.share:.1%} is noise, judging by {noise.sample:,} pairs. {summary}"
        rows = [[reason, f"{share:.2%}"] for reason, share in noise.reasons.items()]
        parts.append(Table("Noise", ["kind", "share"], rows, "<>"))
    if ratios:
        rows = [
            ["median", f"{ratios.median:.2f}"],
            ["nine in ten", f"{ratios.low:.2f} to {ratios.high:.2f}"],
            ["over twice or under half the median", _counted(ratios.extreme, found.segments)],
        ]
        across = "target characters over source characters"
        bins = [(f"{middle:g}", count) for middle, count in ratios.histogram]
        parts.append(Table("Length ratio", ["target over source", "in characters"], rows, "<>"))
        parts.append(Figure("Length ratios", histogram(bins, _OCTAVE, across, "pairs")))
    return Section("Quality", summary, parts)


def _comparison(text: Comparison, side: SideStats) -> Section:
    summary = (
        f"The corpus lacks {_counted(text.unknown_words, text.words)} of the {text.words:,} words "
        f"of {text.name}, and {_share(text.unknown_vocabulary, text.vocabulary)} of its "
        f"vocabulary. Its perplexity is {text.perplexity:,.0f}"
    )
    unknown = [[word, f"{count:,}"] for word, count in text.commonest_unknown.items()]

    def table(caption: str, words: list[Keyword]) -> Table:
        rows = [
            [
                each.word,
                f"{1e6 * each.in_corpus / side.words:,.0f}",
                f"{1e6 * each.in_text / text.words:,.0f}",
                f"{each.log_likelihood:,.0f}",
            ]
            for each in words
        ]
        return Table(f"{caption}, per million words", ["", "corpus", "text", "G²"], rows, "<>>>")

    parts: list[Table | Figure] = [
        table("Over-represented", text.over_represented),
        table("Under-represented", text.under_represented),
        Table("Commonest unknown words", ["", "in the text"], unknown, "<>"),
    ]
    if text.own_perplexity:
        summary += f", against {text.own_perplexity:,.0f} for the corpus's own held-out text"
        both = {"held-out corpus": text.own_perplexity, "the text": text.perplexity}
        parts.append(Figure("Perplexity: lower is more familiar", bars(both, ",.0f")))
    return Section("Representativeness", f"{summary}.", parts)


def _peculiar(found: Findings) -> Section:
    rows = [
        [
            each.word,
            each.translation,
            f"{each.share:.0%} of {each.count:,}",
            each.otherwise or "",
            each.reason,
            "\n".join(shorten(text, _EXAMPLE, placeholder=" …") for text in each.example),
        ]
        for each in found.peculiar_translations
    ]
    head = ["word", "translation", "share", "otherwise", "why", "example"]
    summary = "A translator that learns from this corpus will favour these, wherever they occur."
    return Section("Peculiar translations", summary, [Table("Suspects", head, rows, "<<><<")])


def _languages(side: SideStats) -> str:
    shares = side.language_shares.items()
    named = [f"{code} {share:.0%}" for code, share in shares if share > _TRACE]
    return ", ".join(named[:4]) or "too little to tell"


def _share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%}"


def _counted(part: int, whole: int) -> str:
    return f"{part:,} ({_share(part, whole)})"
