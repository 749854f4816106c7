"""The pages. Each reads its URL, asks a service and draws."""

import importlib
import pkgutil


def register() -> None:
    """Import every page, each of which declares its own path and callbacks."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
