"""What `analyze` and `export` share: a file for each analysis, and one that says what made them."""

import json
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analytics.analyses import ANALYSES
from analytics.analyses.analysis import Answer
from analytics.analyses.events import EVENTS
from analytics.analyses.pairs import PairsSettings
from analytics.analyses.routines import linked
from analytics.analyses.rules import NO_LIMITS
from analytics.analyses.settings import BadSetting, Settings
from analytics.analyses.subject import Subject
from analytics.errors import InputError
from services.cli.options import SETTINGS
from services.cli.reading import say
from services.views.exports import to_csv

FINDINGS = 3
_COUNTED = {"pairs": "linked pair", "routines": "routine", "rules": "rule"}
_ALL_RULES = dict(NO_LIMITS, share=0, times=0, unproven=True, background=True, parts=True)


def settings_of(options: Namespace) -> dict[str, Settings]:
    """Return the settings of each analysis that is to be written, by its name."""
    given = {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}
    for name, value in given.items():
        if isinstance(value, str) and not value.strip():  # as from a variable that was not set
            raise InputError(f"{_flag(name)} is empty. Give it a value, or leave it out.")
    given |= _ALL_RULES if options.all_rules else {}
    try:
        return {
            name: analysis.settings.parse(
                {field: given[field] for field in given.keys() & analysis.settings.model_fields}
            )
            for name, analysis in ANALYSES.items()
            if analysis.only_with is None or analysis.only_with in given
        }
    except BadSetting as error:
        name = error.parameter
        raise InputError(str(error).replace(f"{name}=", f"{_flag(name)} ", 1)) from None


def _flag(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


@dataclass(frozen=True)
class Results:
    """One house's answers by analysis, and JSON values that say which house it is."""

    answers: Mapping[str, Answer]
    about: Mapping[str, Any]
    findings: tuple[str, ...]  # the leading pairs and routines, in sentences

    @classmethod
    def of(
        cls, subject: Subject, settings: Mapping[str, Settings], about: Mapping[str, Any]
    ) -> Results:
        """Run each analysis that has settings, but none of events for a house with none."""
        answers = {}
        for done, (name, each) in enumerate(settings.items()):
            subject.progress(f"Computing {name}", done / len(settings))
            if ANALYSES[name].lacking(subject.house) is not EVENTS:
                answers[name] = ANALYSES[name].answer(subject, each)
        findings = []
        if not ANALYSES["pairs"].lacking(subject.house):
            asked = PairsSettings.taken_from(settings["pairs"])
            findings = linked(subject, asked.selection, asked.link_limits).leading(FINDINGS)
        told = (each.sentence([subject.names[key] for key in each.members]) for each in findings)
        return cls(answers, about, tuple(told))

    def write(self, title: str, folder: Path) -> None:
        """Write NAME.csv for each analysis, and about.json, and say where they are."""
        folder.mkdir(parents=True, exist_ok=True)
        tables = {f"{name}.csv": answer for name, answer in self.answers.items()}
        for name, answer in tables.items():
            (folder / name).write_text(to_csv(answer.frame), encoding="utf-8", newline="")
        about = {**self.about, "tables": {name: each.about for name, each in tables.items()}}
        text = json.dumps(about, ensure_ascii=False, indent=2)
        (folder / "about.json").write_text(f"{text}\n", encoding="utf-8", newline="")
        counts = (
            f"{count:,} {thing}{'s' * (count != 1)}"
            for name, thing in _COUNTED.items()
            for count in [len(self.answers[name].frame)]
        )
        say(f"{title}: {', '.join(counts)}. Results are in {folder}.")
        for sentence in self.findings:
            say(f"  {sentence}")

    def tell_notes(self, on_rules: str | None = None) -> None:
        """Print each note once, with one more that belongs after those on the rules."""
        notes = [note for answer in self.answers.values() for note in answer.notes]
        for note in dict.fromkeys(filter(None, [*self.answers["rules"].notes, on_rules, *notes])):
            say(f"  {note}")
