"""Unsaved changes to a house's appliances, and saving them all together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from analytics.model.house import Appliance, GivenRole
from analytics.prepare.editing import Edits, check_edits
from services.errors import Conflict
from services.houses.catalog import renamed
from services.houses.edits import request_edit
from services.jobs.records import Job
from services.runs import Run, open_run
from services.runtime.names import tidy_name

AUTOMATIC = "automatic"
Changes = Mapping[str, Mapping[str, Any]]
"""New values of Form's fields, by appliance key."""


class Form(BaseModel):
    """An appliance's settings as the editor holds them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    role: GivenRole | Literal["automatic"]
    end_use: str  # the name of one, or "automatic"
    part_of: str | None
    threshold: float | None = Field(allow_inf_nan=False)  # None is automatic


@dataclass(frozen=True)
class Draft:
    run: Run
    changes: Changes

    def saved(self, key: str) -> Form:
        each = self.run.house[key]
        return Form(
            name=self.run.names[key],
            role=each.given_role or "automatic",
            end_use=each.chosen_end_use or AUTOMATIC,
            part_of=each.part_of,
            threshold=each.threshold_w if each.threshold_is_set else None,
        )

    def form(self, key: str) -> Form:
        return Form(**self.saved(key).model_dump() | dict(self.changes.get(key, {})))

    def changed(self, field: str) -> dict[str, Any]:
        """A field's new values by key, wherever they differ from the saved ones."""
        keys = [key for key in self.run.house.usage.keys if key in self.changes]
        new = {key: getattr(self.form(key), field) for key in keys}
        return {key: each for key, each in new.items() if each != getattr(self.saved(key), field)}

    def updated(self, more: Changes) -> Changes:
        keys = self.changes.keys() | more.keys()
        return {key: {**self.changes.get(key, {}), **more.get(key, {})} for key in keys}

    def automatic(self, *appliances: Appliance) -> Changes:
        """With these appliances' roles, end uses and thresholds left to be found."""
        return self.updated(
            {
                each.key: {"role": AUTOMATIC, "end_use": AUTOMATIC}
                | ({"threshold": None} if each.channel.has_power else {})
                for each in appliances
            }
        )

    @property
    def edits(self) -> Edits:
        roles, end_uses = (
            {key: None if to == AUTOMATIC else to for key, to in self.changed(field).items()}
            for field in ("role", "end_use")
        )
        names = {key: tidy_name(name) for key, name in self.changed("name").items()}
        thresholds, part_of = self.changed("threshold"), self.changed("part_of")
        return Edits(thresholds, roles, part_of, names=names, end_uses=end_uses)

    def descriptions(self) -> list[str]:
        """A line for each appliance that is changed."""
        names = self.run.names
        wordings: dict[str, Callable[[Any], str]] = {
            "name": lambda to: f"renamed “{to}”",
            "role": lambda to: f"role {to.replace('_', ' ')}",
            "end_use": lambda to: f"end use {to.replace('_', ' ')}",
            "part_of": lambda to: f"part of {names.get(to, to)}" if to else "part of no other",
            "threshold": lambda to: f"threshold {AUTOMATIC if to is None else f'{to:g} W'}",
        }
        said: dict[str, list[str]] = {}
        for field, wording in wordings.items():
            for key, value in self.changed(field).items():
                said.setdefault(key, []).append(wording(value))
        return [f"{names[key]}: {', '.join(parts)}" for key, parts in said.items()]


def save(draft: Draft) -> Job:
    """Queue all of it as one new run, or raise InputError and keep none of it."""
    run, edits = draft.run, draft.edits
    latest = open_run(run.house_id)
    # Edits apply to the latest run. They must not overwrite what the analyst has never seen.
    newer = Draft(latest, {})
    for field in Form.model_fields:
        for key in draft.changed(field):
            if getattr(newer.saved(key), field) != getattr(draft.saved(key), field):
                raise Conflict(
                    f"Run {latest.info.number} has changed {run.names[key]} since this page was "
                    "opened, so nothing was saved. Reload the page to see it."
                )
    # Refuse now what the job would refuse later.
    check_edits(latest.house, edits)
    renamed(latest.house.usage.keys, {**latest.names, **edits.names})
    return request_edit(run, edits)
