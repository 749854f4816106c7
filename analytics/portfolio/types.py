"""Types of appliance, by which one house's "TV_livingroom" is another's "Television"."""

from ..flexibility.classes import TYPES, Type, type_of

_ON_DEMAND, *_LARGE = TYPES

# Flexibility puts these under one type, as none can wait. The first match wins.
_SMALL = (
    Type("a light", "lamp|light(s|ing)?|licht|lampe"),
    Type("a TV", "tv|television|telly|projector|fernseher"),
    Type("a hair dryer", "hair dr[yi]er|blow dr[yi]er|straightener"),
    Type("a kettle", "kettle|wasserkocher|bouilloire"),
    Type("a coffee machine", "coffee|espresso|kaffee\\w*"),
    Type("a toaster", "toaster"),
    Type("a microwave", "microwave|mikrowelle"),
    Type("an extractor fan", "extractor|(cooker|range) hood|air exhaust"),
    Type("a cooker", "oven|stove|cooker|hob|cook top|range|herd"),
    Type("a shower", "shower"),
    Type("an iron", "(?<!soldering\\s)iron"),
)
_OTHERS = (
    Type("a sound system", "stereo|amp(lifier)?|hi fi|speaker|sub woofer|sound bar|radio"),
    Type("a games console", "console|play station|x box|nintendo"),
    Type("a set-top box", "set top box|digi box|dvd|blu ray|htpc"),
    Type("a computer", "computer|pc|laptop|desktop|i mac|mac book"),
    Type("a monitor", "(?<!baby\\s)monitor|lcd"),
    Type("a printer", "printer"),
    Type("a vacuum cleaner", "vacuum|hoover"),
    Type("a boiler", "boiler|furnace"),
)


def type_name(name: str) -> str | None:
    """Such as "dryer". None where the name does not tell."""
    found = type_of(name, (*_SMALL, _ON_DEMAND, *_LARGE, *_OTHERS))
    if found is None or found is _ON_DEMAND:
        return None
    return found.name.removeprefix("an ").removeprefix("a ")
