"""The errors that Fidelign raises on purpose. Each message is one line, fit to show a user."""


class FidelignError(Exception):
    """A job cannot be done; the message gives the cause and, where there is one, the cure."""


class InputError(FidelignError):
    """An input is missing, unreadable or not what the job needs."""


class OutputError(FidelignError):
    """A result cannot be written where it was asked for."""


class OptionError(FidelignError, ValueError):
    """An option has a value that makes no sense."""


class TooSmallError(InputError):
    """A corpus is too small to learn from."""


class ConflictError(FidelignError):
    """A change was made to a state that someone else has changed since."""
