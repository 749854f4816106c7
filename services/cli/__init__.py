"""The command line. Each command imports only what it needs, so that `--help` is instant."""

import gc
import importlib
import sys
from collections.abc import Sequence
from types import ModuleType

from analytics.errors import InputError
from services.cli.options import FLAGS, parser


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command in `arguments`, or in sys.argv. Bad input ends it with one line."""
    options = parser().parse_args(arguments)
    module, function = options.command
    try:
        getattr(_imported(module), function)(options)
    except InputError as error:
        sys.exit(f"coload: {_with_remedy(error)}")
    except OSError as error:
        sys.exit(
            f"coload: {error.filename or 'A file could not be used'}: {error.strerror or error}."
        )
    except KeyboardInterrupt:
        sys.exit(130)


def _imported(module: str) -> ModuleType:
    """Import a command's module. Searching its libraries for garbage would take half a second."""
    gc.disable()
    try:
        return importlib.import_module(f"{__name__}.{module}")
    finally:
        gc.freeze()
        gc.enable()


def _with_remedy(error: InputError) -> str:
    """Return an error's message. An open question about a file names the option that settles it."""
    if (question := getattr(error, "question", None)) is None:
        return str(error)
    flag = FLAGS[question.field]
    spelt = {True: flag, False: f"--no-{flag[2:]}"}
    answers = [
        f"{spelt.get(each.value) or f'{flag} {each.value}'} for {each.label}"
        for each in question.options
    ]
    return f"{question.text} Give {', or '.join(answers)}."
