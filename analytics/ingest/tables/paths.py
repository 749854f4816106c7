"""Finds the names of a house and an appliance in a file's path."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from ..base import names

_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|"
    "oct(ober)?|nov(ember)?|dec(ember)?"
)
_PERIOD = re.compile(
    rf"(?<![^\W_])((19|20)\d\d([-_.]?\d\d?){{0,2}}([T_ ](?!20\d\d\W)\d\d([-_.]?\d\d){{1,2}}Z?)?|"
    rf"\d\d?[-_.](\d\d?[-_.])?20\d\d|({_MONTHS})(\d\d|20\d\d)?|[0-9a-f]{{32}}-\d+|"
    r"(part|week|month|day|q)[-_ ]?\d+)(?![^\W_])| ?\(\d+\)",
    re.IGNORECASE,
)
_NO_APPLIANCE = re.compile(r"(sheet ?\d*|(em ?)?data|export|readings|measurements|history|log|to)?")
_DEVICE_ID = re.compile(  # plug_K7, dev_B80E51 or a hardware address
    r"(dev(ice)?|plug|socket|meter|sensor|node)[ _-]?[a-z]*\d\w*|(?=.*\d)[\da-f]{6,}", re.IGNORECASE
)
HOUSE_IN_PATH = re.compile(  # house_2 or HomeC, but not house_2024, houses or greenhouse_1
    r"(?<![a-z])(?i:house(?:hold)?|home|building)"
    r"(?:[ _-]?(?!(?:19|20)\d\d)\d+|(?:[ _-][a-z]|[ _-]?[A-Z])(?![^\W_]))"
)


def without_endings(name: str) -> str:
    """Return a file's name less such as ".csv.gz"."""
    return re.sub(r"(\.[A-Za-z]\w{1,6})+$", "", name)


def stored_house_in(path: PurePosixPath, is_stored: Callable[[str], bool]) -> str:
    """Return the house of a file that is for stored ones. No other file has a say in that.

    It is named as house_2 is, or by the upload, or by a file directly in that, less any date.
    """
    if named := HOUSE_IN_PATH.findall(str(path)):
        return str(named[-1])
    parts = [without_endings(each) for each in path.parts[: 1 if len(path.parts) > 2 else 2]]
    spellings = (each for part in parts for each in (part, _PERIOD.sub("", part).strip(" _-.")))
    return next(filter(is_stored, filter(None, spellings)), "/".join(parts) or "house")


def appliances_in_paths(paths: Iterable[PurePosixPath]) -> dict[PurePosixPath, str]:
    """Return the appliance that each file is named after, less any date, or else its folder is.

    Where files have only a device's id and are sorted into folders, the folders name them. The id
    follows if a folder holds several devices.
    """
    found = {path: _names_in(path) for path in paths}
    filed = {own[:2] for own in found.values() if len(own) > 2 and _DEVICE_ID.fullmatch(own[0])}
    devices, folders = (Counter(each[part] for each in filed) for part in (0, 1))

    def appliance(own: tuple[str, ...]) -> str:
        if own[:2] not in filed or len(folders) < 2 or devices[own[0]] > 1:
            return own[0]
        return own[1] if folders[own[1]] == 1 else f"{own[1]} {own[0]}"

    return {path: appliance(own) for path, own in found.items()}


def _names_in(path: PurePosixPath) -> tuple[str, ...]:
    """The parts of a path that could name an appliance, innermost first, and then a last resort."""
    found = []
    for part in reversed(path.parts):
        stem = re.sub(r"^\w+=|\.[A-Za-z]\w{1,6}$", "", part)  # appliance=tv is a Parquet folder
        stem = _PERIOD.sub("", HOUSE_IN_PATH.sub("", stem)).strip(" _-.")
        if stem and not _NO_APPLIANCE.fullmatch(names.subject(stem)):
            found.append(stem)
    # Files that differ only in their periods are one record, but "(2)" may be another plug's.
    undated = _PERIOD.sub(lambda match: match[0] * ("(" in match[0]), path.stem)
    return (*found, undated.strip(" _-.") or "meter")
