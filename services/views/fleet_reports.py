"""The report of an upload of many houses, as a file."""

import json
from dataclasses import fields

import pandas as pd

from services.access import audit
from services.intake import reports
from services.jobs.records import Job
from services.views.exports import to_csv


def report_file(job: Job, format: str) -> bytes:
    """Return a row for each house as "csv" or "json", and record the export in the audit log."""
    audit.record_export(f"the report of: {job.title}")
    rows = [vars(each) for each in reports.lines(job.id)]
    if format == "json":
        return json.dumps({"counts": reports.counts(job.id), "houses": rows}).encode()
    return to_csv(pd.DataFrame(rows, columns=[each.name for each in fields(reports.Line)])).encode()
