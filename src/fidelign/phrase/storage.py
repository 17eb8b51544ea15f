"""The model folder: a description, and one file of arrays. Nothing is pickled."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from fidelign.core.errors import InputError
from fidelign.formats.model import ENGINE_FILES, read_description, write_model
from fidelign.ngrams.grams import FIRST_WORD, Grams
from fidelign.phrase.confidence import USUAL
from fidelign.phrase.extraction import ORIENTATIONS
from fidelign.phrase.features import NAMES, STORED, Weights
from fidelign.phrase.lexicon import Lexicon
from fidelign.phrase.model import PhraseModel
from fidelign.phrase.spacing import GAPS, Spacing
from fidelign.phrase.table import PhraseTable

_TYPES = {
    "table": ("u8", "i8", "f2", "f2", "f2", "i8", "i4", "u1"),
    "grams": ("i4", "i4", "f4", "f4", "i8"),
    "lexicon": ("i8", "f4", "f4", "f4", "f4", "f4"),
}
_FIELDS = {
    "table": PhraseTable._fields,
    "grams": Grams._fields,
    "lexicon": ("keys", "counts", "source_seen", "target_seen", "source_bare", "target_bare"),
}


class Stored(NamedTuple):
    """A model, with what was fitted on the dev pairs."""

    model: PhraseModel
    weights: Weights
    confidence: Weights


def store(stored: Stored, training: dict[str, Any], folder: Path) -> None:
    """An earlier model there is replaced only once the new one is whole."""
    model, lexicon = stored.model, stored.model.lexicon
    parts = {
        "table": model.table,
        "grams": model.grams,
        "lexicon": (lexicon.keys, lexicon.counts, *lexicon.seen, *lexicon.bare),
    }
    arrays = {
        f"{part}.{name}": np.ascontiguousarray(array, kind)
        for part, own in parts.items()
        for name, kind, array in zip(_FIELDS[part], _TYPES[part], own, strict=True)
    }
    words = (
        model.source_words,
        model.target_forms,
        sorted(model.doubtful),
        list(model.spacing.counts.items()),
    )
    arrays["words"] = np.frombuffer(json.dumps(words).encode(), np.uint8)
    description = {
        "engine": "phrase",
        "languages": model.languages,
        "capitals": model.capitals,
        "weights": dict(zip(NAMES, stored.weights.tolist(), strict=True)),
        "confidence": stored.confidence.tolist(),
        "training": training,
    }
    write_model(folder, description, [save(arrays)])


def load(folder: Path) -> Stored:
    """It is checked, since the kernels trust their arrays."""
    description = read_description(folder)
    if description.get("engine") != "phrase":
        raise InputError(f"{folder} is not a phrase-based model")
    try:
        arrays = load_file(folder / ENGINE_FILES["phrase"][0])
        table, grams, lexicon = (
            [
                _typed(arrays[f"{part}.{name}"], kind)
                for name, kind in zip(own, _TYPES[part], strict=True)
            ]
            for part, own in _FIELDS.items()
        )
        source, target, doubtful, spacing = json.loads(arrays["words"].tobytes())
        (from_language, to_language), capitals = description["languages"], description["capitals"]
        model = PhraseModel(
            (str(from_language), str(to_language)),
            source,
            target,
            PhraseTable(*table),
            Lexicon(lexicon[0], lexicon[1], lexicon[2:4], lexicon[4:]),
            Grams(grams[0], grams[1], grams[2], grams[3], grams[4].tolist()),
            Spacing({(left, right): counts for (left, right), counts in spacing}),
            (float(capitals[0]), float(capitals[1])),
            frozenset(doubtful),
        )
        weights = np.array([description["weights"][name] for name in NAMES], float)
        stored = Stored(model, weights, np.array(description["confidence"], float))
        if not (_fits(stored) and _table_fits(model) and _grams_fit(model)):
            raise ValueError("its parts do not fit together")
    except (OSError, LookupError, TypeError, ValueError, AttributeError, SafetensorError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise InputError(f"the model in {folder} is damaged or incomplete: {cause}") from None
    return stored


def _typed(array: NDArray[Any], kind: str) -> NDArray[Any]:
    if array.dtype != kind or (kind[0] == "f" and not np.isfinite(array).all()):
        raise ValueError("an array holds the wrong kind of number")
    return array


def _within(array: NDArray[Any], least: int, end: int) -> bool:
    return array.ndim == 1 and (not len(array) or least <= array.min() <= array.max() < end)


def _divides(starts: NDArray[Any], rows: int, total: int) -> bool:
    """Into so many rows, none of them empty."""
    ends_fit = starts.shape == (rows + 1,) and (starts[0], starts[-1]) == (0, total)
    return ends_fit and bool((np.diff(starts) > 0).all())


def _fits(stored: Stored) -> bool:
    model, lexicon = stored.model, stored.model.lexicon
    sizes = len(model.source_words), len(model.target_numbers)
    return (
        stored.confidence.shape == USUAL.shape
        and bool((np.abs([*stored.weights, *stored.confidence]) < 1e6).all())
        and all(isinstance(word, str) and word for word in model.source_words + model.target_forms)
        and all(len(counts) == len(GAPS) for counts in model.spacing.counts.values())
        and [each.shape for each in lexicon.seen + lexicon.bare] == [(size,) for size in sizes] * 2
        and lexicon.keys.shape == lexicon.counts.shape != (0,)
        and all(_within(own, 0, size) for own, size in zip(lexicon.sides, sizes, strict=True))
    )


def _table_fits(model: PhraseModel) -> bool:
    table = model.table
    phrases, entries = len(table.keys), len(table.features)
    return (
        table.keys.shape == (phrases,) != (0,)
        and _divides(table.starts, phrases, entries)
        and _divides(table.places, entries, len(table.forms))
        and (table.next_order.shape, table.own_order.shape, table.features.shape)
        == ((phrases, ORIENTATIONS), (entries, ORIENTATIONS), (entries, STORED))
        and table.links.shape == table.forms.shape
        and _within(table.forms, 0, len(model.target_forms))
    )


def _grams_fit(model: PhraseModel) -> bool:
    """Every word must be a unigram and every context shorter, or a lookup would never end."""
    contexts, words, scores, backoffs, bounds = model.grams
    size = len(model.target_numbers) + FIRST_WORD
    return (
        len(bounds) > 2
        and bounds == sorted(bounds)
        and bounds[:2] == [1, size]
        and contexts.shape == words.shape == scores.shape == (bounds[-1],)
        and backoffs.shape == (bounds[-2],)
        and np.array_equal(words[:size], np.arange(size))
        and _within(words[1:], 1, size)
        and all(
            _within(contexts[first:end], before, first)
            for before, first, end in zip([0, *bounds], bounds, bounds[1:], strict=False)
        )
    )
