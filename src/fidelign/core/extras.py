"""Telling the user which extra a feature needs."""

from importlib.util import find_spec

from fidelign.core.errors import FidelignError


def require(feature: str, extra: str, *modules: str) -> None:
    """Raise, with the install line, unless all these modules are installed."""
    if not all(find_spec(name) for name in modules):
        raise FidelignError(
            f"{feature} needs the extra '{extra}'. "
            f'In the Fidelign source folder, run: pip install ".[{extra}]"'
        )
