"""How the main languages inflect words and build compounds."""

import re
from functools import cache
from typing import NamedTuple


class Grammar(NamedTuple):
    """Each field but the last lists pieces of text, with commas between them."""

    endings: str = ""  # of inflection
    elements: str = ""  # that link the parts of a closed compound
    prepositions: str = ""  # between a head and the modifier that follows it
    head_first: bool = False


GRAMMARS = {
    "en": Grammar("s,es,e,y,ies,ied,ed,ing", "", "of,for"),
    "de": Grammar("e,en,er,es,em,n,s,ern,ens", "s,es,n,en,e,er,ens", "der,des,von,für,zur,zum"),
    "nl": Grammar("e,en,s,n", "s,e,en,er", "van,voor,van de,van het"),
    "sv": Grammar("a,en,et,er,ar,or,na,n,t,s,erna,arna,orna", "s,e,o,u", "av,för"),
    "da": Grammar("e,en,et,er,ne,n,t,r,s,ene,erne", "s,e", "af,av,for"),
    "fr": Grammar("s,e,es,x", "", "de,d',du,des,de la,de l',à,au,aux,à la,en,par", True),
    "es": Grammar("s,es,a,o,as,os", "", "de,del,de la,de los,de las,a,en,para,por", True),
    "it": Grammar("a,e,i,o", "", "di,d',del,della,dell',dei,degli,delle,da,a,per", True),
    "pt": Grammar("s,es,a,o,as,os", "", "de,do,da,dos,das,a,em,para,por", True),
    "pl": Grammar("a,e,i,o,u,y,ą,ę,ów,om,em,ie,ach,ami,ego,ej,ych,ym", "o", "do,dla,na"),
    "cs": Grammar("a,e,i,o,u,y,á,é,í,ý,ě,ů,em,ou,ech,ého,ých,ím", "o", "pro,na"),
    "ru": Grammar("а,е,и,о,у,ы,я,ь,ю,ов,ам,ом,ой,ей,ах,ая,ое,ые,ый,ий,ых,ого,ами", "о,е", "для,по"),
    "ja": Grammar("", "の"),
    "zh": Grammar("", "的"),
}
_SHORTEST_STEM, _UNKNOWN_STEM = 3, 6  # letters


@cache
def pieces(field: str, language: str | None) -> tuple[str, ...]:
    """A field of one language's grammar. For any other language, that of them all."""
    grammars = [GRAMMARS[language]] if language in GRAMMARS else GRAMMARS.values()
    listed = (piece for grammar in grammars for piece in getattr(grammar, field).split(","))
    return tuple(dict.fromkeys(filter(None, listed)))


def stem(word: str, language: str | None) -> str:
    """What a word's inflected forms have in common.

    >>> [stem(word, "en") for word in ("library", "libraries", "file", "files")]
    ['librar', 'librar', 'fil', 'fil']
    """
    if language is None:
        return word[:_UNKNOWN_STEM]
    return _ending(language).sub("", word, 1)


@cache
def _ending(language: str) -> re.Pattern[str]:
    endings = "|".join(pieces("endings", language))
    return re.compile(rf"(?<=\D{{{_SHORTEST_STEM}}})(?:{endings}){{1,3}}$")
