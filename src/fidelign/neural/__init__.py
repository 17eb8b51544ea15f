"""Neural translation with reconstruction (Tu, Liu, Shang, Liu and Li, AAAI 2017).

Shapes in comments use B for sentences, K for hypotheses of one sentence, J and I for source and
target positions, E for the embedding width, H for a state's width and V for the vocabulary.
"""

from importlib.util import find_spec

from fidelign.core.errors import FidelignError

if not all(find_spec(name) for name in ("torch", "sentencepiece", "safetensors")):
    raise FidelignError(
        "neural translation needs the extra 'neural'. "
        'In the Fidelign source folder, run: pip install ".[neural]"'
    )
