"""Neural translation with reconstruction (Tu, Liu, Shang, Liu and Li, AAAI 2017).

Shapes in comments use B for sentences, K for hypotheses of one sentence, J and I for source and
target positions, E for the embedding width, H for a state's width and V for the vocabulary.
"""

from fidelign.core.extras import require

require("neural translation", "neural", "torch", "sentencepiece", "safetensors")
