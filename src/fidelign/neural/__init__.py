"""Neural translation with reconstruction (Tu, Liu, Shang, Liu and Li, AAAI 2017).

Shapes in comments use B for sentences, J and I for source and target positions, N for packed rows
(a piece or a hypothesis each), E for the embedding width, H for a state's width and V for the
vocabulary.
"""

from fidelign.core.extras import require

require("neural translation", "neural", "torch", "sentencepiece", "safetensors")
