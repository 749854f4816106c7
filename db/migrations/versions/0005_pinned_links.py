"""Spell out version 0.1.0's defaults in stored links and saved views, which had left them out."""

from urllib.parse import parse_qsl, urlencode

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# The defaults as query strings, in which an empty value is a setting that is unset.
_PERIOD = "start=&end=&days=all&season="
_DAYS = f"{_PERIOD}&preset=default&away=no"
_LIMITS = "confidence=0.75&together=5&lift=0&q=0.05&ftu=0&utility=0&kwh=0"
_FOLLOW_ON = "delay=120&pause=15&shortest=0&share=0.5&times=2&follow_count=5&follow_q=0.05"
_TREE = "measure=ftu&linkage=average"
_MODELS = "m=5&split=&k=5&r=0.2&certainty=wavg&bands="
_PLAN = f"{_PERIOD}&peak=17:00&hours=3&classes=&untie=&target=&dependably=no&resume=&tariff="
_DEFAULTS = {
    "overview": f"{_DAYS}&utility=eu",
    "rules": f"{_DAYS}&involving=&when=&then=&among=&status=&background=no&parts=no&by=hour"
    f"&hour=&slot=&{_LIMITS}&{_FOLLOW_ON}&unproven=no&before_start=&before_end=&after_start="
    "&after_end=&versus=earlier&unchanged=no&tab=same-hour&colour=confidence&fold=no",
    "clusters": f"{_DAYS}&{_TREE}&cut=&k=",
    "prediction": f"{_MODELS}&tab=scores&chart=state&table=spmm&model=spmm&task=state"
    "&appliance=&holding=",
    "flexibility": _PLAN,
    "report": f"{_PLAN}&preset=default&away=no&background=no&parts=no&{_LIMITS}&{_FOLLOW_ON}"
    f"&{_TREE}&{_MODELS}",
}
_PAPER = {  # what preset=paper changed of those
    "overview": "away=yes",
    "rules": "away=yes&background=yes&parts=yes&confidence=0&together=1&q=1&ftu=0.02&utility=0.75",
    "clusters": "away=yes&linkage=single",
}


def upgrade() -> None:
    connection = op.get_bind()
    for name, column in (("links", "search"), ("saved_views", "query")):
        table = sa.table(name, sa.column("id"), sa.column("page"), sa.column(column))
        for id_, page, search in connection.execute(sa.select(table)).all():
            spelt = {column: _spelt_out(page, search)}
            connection.execute(table.update().where(table.c.id == id_).values(spelt))
    # A guest saw the hourly rules, whatever tab the link named. The others were never shared.
    links = sa.table("links", sa.column("digest"), sa.column("search"))
    for tab in ("follow-on", "compare"):
        closed = sa.func.replace(links.c.search, f"&tab={tab}&", "&tab=same-hour&")
        connection.execute(links.update().where(links.c.digest.is_not(None)).values(search=closed))


def _spelt_out(page: str, search: str) -> str:
    given = _values(search.removeprefix("?"))
    preset = _PAPER.get(page, "") if given.get("preset") == "paper" else ""
    run = {name: value for name, value in given.items() if name == "run"}
    values = run | _values(_DEFAULTS.get(page, "")) | _values(preset) | given
    if "resume" in values:  # It also said when paused load returns.
        values["release"] = "0" if values["resume"] else "quiet"
    return f"?{urlencode(values, safe=',:')}" if values else ""


def _values(search: str) -> dict[str, str]:
    return dict(parse_qsl(search, keep_blank_values=True))
