"""Names that a package imports only when they are first used."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from midimood.errors import needs_extra


def lazy_names(
    package: str, modules: Mapping[str, str], extra: str = "train"
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's `__getattr__` and `__dir__`, given each module's names."""
    homes = {name: module for module, names in modules.items() for name in names.split()}

    def attribute(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with needs_extra(extra):
            return getattr(import_module(f"{package}.{homes[name]}"), name)

    return attribute, lambda: sorted(homes)
