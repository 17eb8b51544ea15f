"""A pretrained multilingual encoder, run as cheaply as its token vectors allow."""

from fidelign.core.extras import require

require("--encoder", "encoder", "torch", "huggingface_hub", "safetensors", "tokenizers")
