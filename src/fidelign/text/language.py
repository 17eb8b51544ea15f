"""Which language a text is in."""

from collections.abc import Sequence

_SAMPLES, _SAMPLE_LENGTH = 60, 300


def identify(passages: Sequence[str]) -> str:
    """The language code of a document, judged on passages from all through it."""
    import py3langid  # here, since many runs never need it

    step = max(1, len(passages) // _SAMPLES)
    length = max(_SAMPLE_LENGTH, _SAMPLES * _SAMPLE_LENGTH // max(len(passages), 1))
    return str(py3langid.classify(" ".join(text[:length] for text in passages[::step]))[0])
