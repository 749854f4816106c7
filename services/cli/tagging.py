"""`coload tag`: the tags of many houses at once."""

from argparse import Namespace

from analytics.errors import InputError
from services.cli.reading import say
from services.cli.running import open_store
from services.houses.tags import change_tags, chosen_houses, tag_counts


def tag(options: Namespace) -> None:
    """Change the chosen houses' tags, and then list every tag with its number of houses."""
    names = list(options.houses)
    if options.houses_in:
        lines = options.houses_in.read_text("utf-8-sig", errors="replace").splitlines()
        names += filter(str.strip, lines)
    is_change = options.add or options.remove
    if (names or options.tagged) and not is_change:
        raise InputError("Give the tags to --add or --remove.")
    with open_store():
        if is_change:
            house_ids = chosen_houses(names, options.tagged)
            change_tags(house_ids, options.add, options.remove)
            say(f"Houses chosen: {len(house_ids):,}.")
        counts = tag_counts()
    for name, houses in counts.items():
        say(f"{houses:>7,}  {name}")
    if not counts:
        say("No house has a tag.")
