"""A table as a file that says which house, run and settings made it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from analytics.analyses import ANALYSES
from analytics.analyses.analysis import Answer
from analytics.analyses.settings import Settings, as_text
from services.access import audit
from services.runs import Run
from services.views import exports
from services.views.stored import StoredRun

Format = Literal["csv", "xlsx", "parquet", "json"]

_LONGEST_NAME = 40  # characters of a house's name in a file's, so that the run and table fit too


@dataclass(frozen=True, eq=False)
class Download:
    """A table, the settings that made it, and the run that it is of, unless it spans houses."""

    name: str
    frame: pd.DataFrame
    settings: Settings
    run: Run | None
    notes: tuple[str, ...] = ()
    whose: Mapping[str, Any] = field(default_factory=dict)  # which houses, if it spans several
    shares: tuple[str, ...] = ()  # the columns that a page shows as percentages

    @classmethod
    def of(cls, analysis: str, run: Run, query: Settings) -> Download:
        """Run the analysis of this name, under those of its settings that a query holds."""
        answer = ANALYSES[analysis].answer(StoredRun(run), query)
        return cls(analysis, answer.frame, answer.settings, run, answer.notes)

    @property
    def about(self) -> dict[str, Any]:
        """What made it, as JSON values."""
        made = Answer(self.frame, self.settings, self.notes).about
        made["settings"].pop("run", None)  # which a page's query has, and may leave unset
        return {"table": self.name, **(about_run(self.run) if self.run else self.whose), **made}

    def file_name(self, format: Format) -> str:
        """Return a name with the house, the run, the table and the settings that were changed."""
        run, changed = self.run, self.settings.values()
        whose = [run.house_name[:_LONGEST_NAME], f"run {run.info.number}"] if run else []
        settings = (f"{name} {as_text(each)}" for name, each in changed.items() if name != "run")
        return f"{exports.file_stem(*whose, self.name, *settings)}.{format}"

    def export(self, format: Format) -> bytes:
        """Return the file's content, and record the export in the audit log."""
        audit.record_export(f"{self.name} of {self.run.label}" if self.run else self.name)
        match format:
            case "csv":
                return exports.to_csv(self.frame).encode()
            case "xlsx":
                return exports.to_excel(self.frame, self.about, self.shares)
            case "parquet":
                return exports.to_parquet(self.frame, self.about)
            case "json":
                return exports.to_json(self.frame, self.about).encode()


def about_run(run: Run) -> dict[str, Any]:
    """Return which house and run this is, and the zone of its hours, as JSON values."""
    return {
        "house": run.house_id,
        "house_name": run.house_name,
        "run": run.pin,
        "run_number": run.info.number,
        "timezone": run.info.summary.timezone,
    }
