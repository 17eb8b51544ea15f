"""``compound``: the translations of a compound that a corpus attests."""

from itertools import chain
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.core.errors import InputError
from fidelign.core.files import PathLike
from fidelign.core.terms import Attested
from fidelign.formats.dictionary import read_dictionary
from fidelign.glossary.combining import Choices, count_combinations, plain_combinations
from fidelign.glossary.languages import style
from fidelign.glossary.splitting import Dictionary, Split, split_compound
from fidelign.jobs.passages import read_passages
from fidelign.jobs.paths import Paths, as_paths
from fidelign.options.checks import gather
from fidelign.options.glossary import CompoundOptions
from fidelign.text.language import family, identify

_TELLING = 30  # entries, from which a dictionary shows its language


def compound(
    term: str,
    *,
    dictionary: PathLike,
    corpus: Paths,
    best: bool = CompoundOptions.best,
    threshold: float = CompoundOptions.threshold,
    unattested: bool = CompoundOptions.unattested,
    langs: Languages | None = CompoundOptions.langs,
) -> list[Attested]:
    """Combine the parts' translations, and rank them by frequency. See ``CompoundOptions``."""
    gather(CompoundOptions, locals())
    path, paths = Path(dictionary), as_paths(corpus)
    source, target = map(family, langs) if langs else (None, None)
    known = Dictionary(read_dictionary(path, langs), str(path), source)
    readings = _with_heads_last(split_compound(term, known), known)
    passages = chain.from_iterable(read_passages(each, langs, [path]) for each in paths)
    counts, language = count_combinations(readings, passages, target)
    if unattested:
        counts.update(dict.fromkeys(plain_combinations(readings, language), 0))
    if not counts:
        example = next(plain_combinations(readings, language))
        raise InputError(
            f"no translation of {term!r}, such as {example!r}, occurs in "
            f"{' or '.join(map(str, paths))}. Give more text, or see them all with --unattested"
        )
    ranked = sorted(map(Attested._make, counts.items()), key=lambda each: (-each[1], each[0]))
    kept = [each for each in ranked if each.frequency / max(ranked[0].frequency, 1) >= threshold]
    return kept[:1] if best else kept


def _with_heads_last(split: Split, known: Dictionary) -> list[Choices]:
    """If neither the compound's shape nor its language shows the head, both ends are tried."""
    first, language = split.head_first, known.language
    if first is None and language is None and len(known.entries) >= _TELLING:
        language = identify(list(known.entries))
    if first is None and style(language) not in (None, "genitive"):
        first = style(language) == "head first"
    steps = (1, -1) if first is None else (-1,) if first else (1,)
    orders = dict.fromkeys(parts[::step] for parts in split.readings for step in steps)
    return [[known.entries[part] for part in parts] for parts in orders]
