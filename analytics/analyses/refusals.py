"""Why pydantic refused a value, in words for somebody who has never heard of pydantic."""

from collections.abc import Mapping
from typing import Any

# By how the error's type begins. The first that fits is used, and filled from the error's context.
_REASONS = {
    "value_error": "{error}",
    "extra_forbidden": "there is no such setting",
    "missing": "it needs a value",
    "literal_error": "it should be {expected}",
    "enum": "it should be {expected}",
    "greater_than_equal": "it should be at least {ge}",
    "greater_than": "it should be above {gt}",
    "less_than_equal": "it should be at most {le}",
    "less_than": "it should be below {lt}",
    "multiple_of": "it should be a multiple of {multiple_of}",
    "int_": "it should be a whole number",
    "float_": "it should be a number",
    "finite_number": "it should be a number",
    "bool_": "it should be yes or no",
    "date_": "it should be a date, as in 2024-01-31",
    "datetime_": "it should be a date and a time, as in 2024-01-31T18:00",
    "timezone_naive": "it should be a local time, with no zone",
    "string_too_long": "it should have at most {max_length} characters",
    "string_type": "it should be text",
    "string_pattern": "nothing has that name",
    "too_long": "it should list at most {max_length}",
    "too_short": "it should list at least {min_length}",
}
_OTHERWISE = "it is not the kind of value that this setting takes"


def plain_reason(error: Mapping[str, Any]) -> str:
    """Return a clause such as "it should be a whole number", for one of `errors()`."""
    fitting = (text for start, text in _REASONS.items() if error["type"].startswith(start))
    context = {name: _written(each) for name, each in error.get("ctx", {}).items()}
    return next(fitting, _OTHERWISE).format_map(context)


def _written(value: object) -> object:
    return f"{value:,.12g}" if isinstance(value, int | float) else value
