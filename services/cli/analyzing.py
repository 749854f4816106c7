"""`coload analyze`: results as files, with no store and no server."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics import ingest
from analytics.associations.activations import Activity, Timing
from analytics.associations.clusters import cluster, merge_table
from analytics.associations.follow_on.counts import mine_follow_on
from analytics.associations.follow_on.rules import EVERY_FOLLOW_ON, FollowOnLimits, follow_on_table
from analytics.associations.presets import PRESETS, Limits
from analytics.associations.rules import mine, rule_table, too_short
from analytics.describe.appliance_table import appliance_table
from analytics.ingest import Recording, Report
from analytics.model.days import DaySelection, away_mask, is_away_in_doubt
from analytics.model.house import House
from analytics.prediction.settings import ForecastSettings, SpmmSettings
from analytics.prediction.tables import energy_table, prediction_table
from analytics.prepare.houses import edited, new_house
from analytics.progress import Progress
from services.cli import reading
from services.cli.reading import say
from services.intake.roles import check_roles, role_edits
from services.views.exports import file_stem, to_csv


@dataclass(frozen=True)
class Analysis:
    name: str
    report: Report
    tables: dict[str, pd.DataFrame]
    notes: list[str]


def analyze(options: Namespace) -> None:
    """One house's files go into the folder itself, and several houses' into a folder each."""
    sources, choices = reading.sources_of(options), reading.choices_of(options)
    with reading.shown_progress() as progress:
        recordings = ingest.read(sources, choices, progress)
        analyses = [_analysis(each, options, progress) for each in recordings]
    channels = (name for each in analyses for name in each.tables["appliances"]["appliance"])
    check_roles(reading.roles_of(options), channels)
    stems = [file_stem(each.name) for each in analyses]
    for number, (analysis, stem) in enumerate(zip(analyses, stems, strict=True), 1):
        own = stem if stems.count(stem) == 1 else f"{stem}.{number}"
        folder = options.out / own if len(analyses) > 1 else options.out
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in analysis.tables.items():
            (folder / f"{name}.csv").write_text(to_csv(table), encoding="utf-8", newline="")
        say(f"{analysis.name}: {len(analysis.tables['rules']):,} rules. Results are in {folder}.")
        reading.tell_of(analysis.report)
        for note in dict.fromkeys(analysis.notes):
            say(f"  {note}")


def _analysis(recording: Recording, options: Namespace, progress: Progress) -> Analysis:
    threshold, preset = reading.threshold_of(options), PRESETS[options.preset]
    house = new_house(recording.channels, recording.blocks, recording.timezone, threshold, progress)
    names = {each.key: each.name for each in house.appliances}
    if roles := reading.roles_of(options):
        house = edited(house, role_edits(roles, names), progress)

    progress("Mining rules", 0)
    limits = Limits() if options.all_rules else preset.limits
    rules = rule_table(mine(house, preset.days), limits)
    usual = FollowOnLimits(background=limits.background, part_of=limits.part_of)
    counts = mine_follow_on(house, Activity.of(house, progress), preset.days, Timing())
    follow_on = follow_on_table(counts, EVERY_FOLLOW_ON if options.all_rules else usual)
    results = _predictions(house, options, progress)
    tables = {
        "appliances": appliance_table(house, names),
        "rules": _named(rules, names),
        "follow_on": _named(follow_on, names),
        "dendrogram": merge_table(cluster(house, preset.days, linkage=preset.linkage), names),
        "prediction": prediction_table(results, names),
        "energy": energy_table(results, names),
    }
    notes = [
        too_short(house, limits),
        _away_note(house, preset.days),
        *(result.note for result in results),
    ]
    return Analysis(recording.name, recording.report, tables, [note for note in notes if note])


def _away_note(house: House, days: DaySelection) -> str | None:
    if days.away or not (away := int(away_mask(house).sum())):
        return None
    doubt = " With so few appliances, those may be quiet days at home." * is_away_in_doubt(house)
    return f"Away days left out of rules and clusters: {away:,}.{doubt} --preset paper keeps them."


def _named(rules: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return rules.assign(**{side: rules[side].map(names) for side in ("antecedent", "consequent")})


def _predictions(house: House, options: Namespace, progress: Progress) -> list[Any]:
    results: list[Any] = []
    if "spmm" in options.models:
        from analytics.prediction.spmm import evaluate

        results.append(evaluate(house, SpmmSettings(split=options.split), progress))
    if "forecaster" in options.models:
        from analytics.prediction.forecaster import train

        results.append(train(house, ForecastSettings(split=options.split), progress))
    return results
