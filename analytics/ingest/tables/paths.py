"""Finds the names of a house and an appliance in a file's path."""

import re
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
HOUSE_IN_PATH = re.compile(  # house_2 or HomeC, but not house_2024, houses or greenhouse_1
    r"(?<![a-z])(?i:house(?:hold)?|home|building)"
    r"(?:[ _-]?(?!(?:19|20)\d\d)\d+|(?:[ _-][a-z]|[ _-]?[A-Z])(?![^\W_]))"
)


def appliance_in_path(path: PurePosixPath) -> str:
    """Return the appliance that a file is named after, less any date, or else its folder is."""
    for part in reversed(path.parts):
        stem = re.sub(r"^\w+=|\.[A-Za-z]\w{1,6}$", "", part)  # appliance=tv is a Parquet folder
        stem = _PERIOD.sub("", HOUSE_IN_PATH.sub("", stem)).strip(" _-.")
        if stem and not _NO_APPLIANCE.fullmatch(names.subject(stem)):
            return stem
    return path.stem
