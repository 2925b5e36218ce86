"""What midimood raises on purpose. Each message is one line, fit to show to a user."""

from collections.abc import Iterator
from contextlib import contextmanager


class MidimoodError(Exception):
    """The base of every error that midimood raises on purpose."""


class ReadError(MidimoodError):
    """An input is missing, damaged, empty or of the wrong kind."""


class LimitError(ReadError):
    """An input is past one of the stated limits."""


class PortLostError(ReadError):
    """A MIDI port went away while it was being listened to."""


class WriteError(MidimoodError):
    """An output cannot be written."""


class ModelError(MidimoodError):
    """A model file is damaged, or cannot do what was asked of it."""


class DataError(MidimoodError):
    """A corpus or a table of labels cannot be used."""


class OptionError(MidimoodError, ValueError):
    """An option has a value that means nothing."""


class MissingExtraError(MidimoodError, ImportError):
    """A feature needs packages that the plain install leaves out."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the line that installs `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}: in midimood's source folder, run pip install '.[{extra}]'"
        ) from error
