"""An analysis as a method of a house, with its settings as typed and documented keywords."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol

import pandas as pd

from ..model.spelling import listed, matched
from .analysis import Analysis
from .settings import Settings
from .subject import Subject


class _HasSubject(Protocol):
    _subject: Any  # a Subject, or for a group's analysis a GroupSubject


@dataclass(frozen=True, eq=False)
class Method[**P]:
    """A descriptor. A type checker takes its keywords from the analysis's settings class."""

    analysis: Analysis[P, Any]

    def __get__(self, house: _HasSubject | None, owner: type) -> Callable[P, pd.DataFrame]:
        return self._method.__get__(house, owner)

    @cached_property
    def _method(self) -> Any:
        analysis = self.analysis

        def method(house: _HasSubject, /, **keywords: Any) -> pd.DataFrame:
            subject = house._subject
            settings = analysis.settings.parse(keywords, partial(_key, subject))
            answer = analysis.answer(subject, settings)
            for note in answer.notes if answer.frame.empty else answer.cautions:
                warnings.warn(note, stacklevel=2)
            return answer.frame.copy()  # or an edit could reach a result that is kept

        fields = analysis.settings.model_fields
        parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)] + [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for name, field in fields.items()
        ]
        method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        method.__name__ = method.__qualname__ = analysis.name
        method.__doc__ = _with_parameters(analysis.description, analysis.settings)
        return method


def _key(subject: Subject, name: str) -> str:
    """Find an appliance by its name or its key, in any letter case."""
    known = {key: key for key in subject.names} | {n: key for key, n in subject.names.items()}
    if found := matched([name], known):
        return found[name]
    names = listed(list(subject.names.values()), 60)
    raise ValueError(f"there is no appliance '{name}', only {names}")


def _with_parameters(description: str, settings: type[Settings]) -> str:
    """Put a numpydoc section of the settings into a docstring, before its section of returns."""
    lines = ["Parameters", "----------"]
    for name, schema in settings.model_json_schema()["properties"].items():
        field = settings.model_fields[name]
        lines.append(f"{name} : {_kind(schema)}, default {field.default!r}")
        lines.append(f"    {field.description}")
    section = "\n".join(lines) + "\n\n" if settings.model_fields else ""
    return description.replace("Returns\n---", f"{section}Returns\n---", 1)


def _kind(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if "enum" in schema:
        return "{" + ", ".join(map(repr, schema["enum"])) + "}"
    names = {"integer": "int", "number": "float", "boolean": "bool", "string": "str"}
    names |= {"array": "list", "null": "None"}
    return schema.get("format") or names[schema["type"]]
