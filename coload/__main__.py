"""The `coload` command."""

import sys

from coload import _SOURCE


def main() -> None:
    """Run the command in sys.argv. Its process is Coload's own, so it may change the path."""
    sys.path.insert(0, str(_SOURCE))
    from services.cli import main as run

    run()


if __name__ == "__main__":
    main()
