"""How the main languages inflect words and build compounds."""

import re
from functools import cache
from typing import Literal, NamedTuple


class Grammar(NamedTuple):
    """The first three fields list pieces of text, with commas between them."""

    endings: str  # of inflection
    elements: str  # that link the parts of a closed compound
    prepositions: str  # between a head and the modifier that follows it
    style: Literal["open", "closed", "head first", "genitive"]  # of a usual compound
    declines: bool = False  # whether its nouns have cases


GRAMMARS = {
    "en": Grammar("s,es,e,y,ies,ied,ed,ing", "", "of,for", "open"),
    "de": Grammar("e,en,er,es,em,n,s", "s,es,n,en,e,er,ens", "der,des,von,für,zur", "closed", True),
    "nl": Grammar("e,en,s,n", "s,e,en,er", "van,voor,van de,van het", "closed"),
    "sv": Grammar("a,en,et,er,ar,or,na,n,t,s", "s,e,o,u", "av,för", "closed", True),
    "da": Grammar("e,en,et,er,ne,n,t,r,s", "s,e", "af,av,for", "closed", True),
    "fr": Grammar("s,e,es,x", "", "de,d',du,des,de la,de l',à,au,aux,à la,en,par", "head first"),
    "es": Grammar("s,es,a,o,as,os", "", "de,del,de la,de los,de las,a,en,para,por", "head first"),
    "it": Grammar("a,e,i,o", "", "di,d',del,della,dell',dei,degli,delle,da,a,per", "head first"),
    "pt": Grammar("s,es,a,o,as,os", "", "de,do,da,dos,das,a,em,para,por", "head first"),
    "pl": Grammar("a,e,i,o,u,y,ą,ę,ów,om,em,ach,ami,ego,ej,ych", "o", "do,dla", "genitive", True),
    "cs": Grammar("a,e,i,o,u,y,á,é,í,ý,ě,ů,em,ech,ého,ých,ím", "o", "pro,na", "genitive", True),
    "ru": Grammar("а,е,и,о,у,ы,я,ь,ю,й,ов,ам,ом,ах,ых,ого", "о,е", "для,по", "genitive", True),
    "ja": Grammar("", "の", "", "closed"),
    "zh": Grammar("", "的", "", "closed"),
}
_SHORTEST_STEM, _UNKNOWN_STEM = 3, 6  # letters


@cache
def pieces(field: str, language: str | None) -> tuple[str, ...]:
    """A field of one language's grammar. For any other language, that of them all."""
    grammars = [GRAMMARS[language]] if language in GRAMMARS else GRAMMARS.values()
    listed = (piece for grammar in grammars for piece in getattr(grammar, field).split(","))
    return tuple(dict.fromkeys(filter(None, listed)))


def style(language: str | None) -> str | None:
    """How the language usually builds a compound, if that is known."""
    return GRAMMARS[language].style if language in GRAMMARS else None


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
