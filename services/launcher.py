"""The `coload` command. The wheel ships this file as coload/__init__.py, beside the source."""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parent))
    from services.cli import main as run

    run()
