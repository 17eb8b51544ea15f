"""Fidelign: translated documents in, an aligned corpus and a translator out.

Each command is a function here with the same name and defaults. A name is imported when it is
first used, so that ``import fidelign`` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fidelign.core.errors import ConflictError as ConflictError
from fidelign.core.errors import FidelignError as FidelignError
from fidelign.core.errors import InputError as InputError
from fidelign.core.errors import OptionError as OptionError
from fidelign.core.errors import OutputError as OutputError
from fidelign.core.version import VERSION

if TYPE_CHECKING:
    from fidelign.core.alignment import Alignment as Alignment
    from fidelign.core.alignment import Bead as Bead
    from fidelign.core.corpus import SentencePair as SentencePair
    from fidelign.core.document import Document as Document
    from fidelign.core.markup import Tag as Tag
    from fidelign.core.matches import Match as Match
    from fidelign.core.matches import Occurrence as Occurrence
    from fidelign.core.pairs import DocumentPair as DocumentPair
    from fidelign.core.pairs import Leftover as Leftover
    from fidelign.core.report import LearningCurves as LearningCurves
    from fidelign.core.report import PhraseReport as PhraseReport
    from fidelign.core.report import TrainingReport as TrainingReport
    from fidelign.core.terms import Attested as Attested
    from fidelign.core.terms import GlossaryEntry as GlossaryEntry
    from fidelign.core.translation import Candidate as Candidate
    from fidelign.core.translation import Marks as Marks
    from fidelign.core.translation import PairScore as PairScore
    from fidelign.core.translation import Rendered as Rendered
    from fidelign.core.translation import Translation as Translation
    from fidelign.crawling.report import CrawlReport as CrawlReport
    from fidelign.formats.project import Project as Project
    from fidelign.jobs.align import align as align
    from fidelign.jobs.aligned import AlignedCorpus as AlignedCorpus
    from fidelign.jobs.build import build as build
    from fidelign.jobs.building.outcome import BuildReport as BuildReport
    from fidelign.jobs.compound import compound as compound
    from fidelign.jobs.convert import Conversion as Conversion
    from fidelign.jobs.convert import convert as convert
    from fidelign.jobs.crawl import crawl as crawl
    from fidelign.jobs.desk import Desk as Desk
    from fidelign.jobs.drafts import Pretranslation as Pretranslation
    from fidelign.jobs.evaluate import evaluate as evaluate
    from fidelign.jobs.filter import FilteredCorpus as FilteredCorpus
    from fidelign.jobs.filter import filter as filter
    from fidelign.jobs.lexicon import Glossary as Glossary
    from fidelign.jobs.lexicon import lexicon as lexicon
    from fidelign.jobs.memory import Memory as Memory
    from fidelign.jobs.pair import Pairing as Pairing
    from fidelign.jobs.pair import pair as pair
    from fidelign.jobs.stats import CorpusStats as CorpusStats
    from fidelign.jobs.stats import stats as stats
    from fidelign.jobs.train import train as train
    from fidelign.jobs.translate import score as score
    from fidelign.jobs.translate import translate as translate
    from fidelign.jobs.translator import Translator as Translator
    from fidelign.jobs.words import LinkedCorpus as LinkedCorpus
    from fidelign.jobs.words import LinkedPair as LinkedPair
    from fidelign.jobs.words import words as words
    from fidelign.memory.analysis import Analysis as Analysis
    from fidelign.memory.contents import Addition as Addition
    from fidelign.memory.summary import MemoryInfo as MemoryInfo
    from fidelign.metrics.analyses import TranslationScores as TranslationScores
    from fidelign.metrics.beads import BeadScores as BeadScores
    from fidelign.metrics.correlation import Correlations as Correlations
    from fidelign.metrics.links import LinkScores as LinkScores
    from fidelign.ngrams.model import LanguageModel as LanguageModel
    from fidelign.ngrams.model import TextScores as TextScores
    from fidelign.reviewing.review import Review as Review
    from fidelign.web.commands import review as review
    from fidelign.web.commands import serve as serve

__version__ = VERSION

_HOMES = {
    "Addition": "memory.contents",
    "AlignedCorpus": "jobs.aligned",
    "Alignment": "core.alignment",
    "Analysis": "memory.analysis",
    "Attested": "core.terms",
    "Bead": "core.alignment",
    "BeadScores": "metrics.beads",
    "BuildReport": "jobs.building.outcome",
    "Candidate": "core.translation",
    "Conversion": "jobs.convert",
    "CorpusStats": "jobs.stats",
    "Correlations": "metrics.correlation",
    "CrawlReport": "crawling.report",
    "Desk": "jobs.desk",
    "Document": "core.document",
    "DocumentPair": "core.pairs",
    "FilteredCorpus": "jobs.filter",
    "Glossary": "jobs.lexicon",
    "GlossaryEntry": "core.terms",
    "LanguageModel": "ngrams.model",
    "LearningCurves": "core.report",
    "Leftover": "core.pairs",
    "LinkScores": "metrics.links",
    "LinkedCorpus": "jobs.words",
    "LinkedPair": "jobs.words",
    "Marks": "core.translation",
    "Match": "core.matches",
    "Memory": "jobs.memory",
    "MemoryInfo": "memory.summary",
    "Occurrence": "core.matches",
    "PairScore": "core.translation",
    "Pairing": "jobs.pair",
    "PhraseReport": "core.report",
    "Pretranslation": "jobs.drafts",
    "Project": "formats.project",
    "Rendered": "core.translation",
    "Review": "reviewing.review",
    "SentencePair": "core.corpus",
    "Tag": "core.markup",
    "TextScores": "ngrams.model",
    "TrainingReport": "core.report",
    "Translation": "core.translation",
    "TranslationScores": "metrics.analyses",
    "Translator": "jobs.translator",
    "align": "jobs.align",
    "build": "jobs.build",
    "compound": "jobs.compound",
    "convert": "jobs.convert",
    "crawl": "jobs.crawl",
    "evaluate": "jobs.evaluate",
    "filter": "jobs.filter",
    "lexicon": "jobs.lexicon",
    "pair": "jobs.pair",
    "review": "web.commands",
    "score": "jobs.translate",
    "serve": "web.commands",
    "stats": "jobs.stats",
    "train": "jobs.train",
    "translate": "jobs.translate",
    "words": "jobs.words",
}

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'fidelign' has no attribute {name!r}")
        return getattr(import_module(f"fidelign.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *_HOMES])
