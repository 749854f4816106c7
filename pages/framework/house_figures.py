"""A house's whole record in a few figures, for the Overview and the report."""

from dash import dcc
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import stat, stats, term
from services.runs import Run
from services.views import overview
from services.views.appliances import suggestions
from services.views.overview import MeteredShare, Totals
from services.views.query import ViewQuery, house_path
from services.views.rules.query import RulesQuery

_OBSERVED = "An hour counts as observed when at least 30 of its minutes are known."
_ENERGY = "What the appliances used while they were metered. A part of another channel counts once."
_USE = "What the house used while it was metered: its total, or a net total plus generation."
_NET = "What the house took from the grid. Its generation is not fully metered, so it used more."
_SHARE = "How much of the whole house’s use the appliances’ own meters account for."


def house_figures(run: Run, query: ViewQuery) -> Component:
    """Return cards for a run's appliances, coverage, energy, share of mains and linked pairs.

    With no appliances, they are for its use.
    """
    found, summary = overview.totals(run), run.info.summary
    if not found.appliances:
        return _whole_house_figures(run, found)
    return stats(
        stat("Appliances", f"{found.appliances:,}", f"over {words.counted(found.days, 'day')}"),
        stat(
            term("Coverage", _OBSERVED),
            words.percent(summary.coverage),
            f"{found.hours_observed:,} of {found.hours:,} appliance-hours",
        ),
        _energy(run, found.kwh),
        _metered_share(run, found.mains),
        _pairs(run, query),
    )


def _whole_house_figures(run: Run, found: Totals) -> Component:
    use, hours = overview.use(run), f"{found.hours_observed:,} of {found.hours:,} hours"
    cards = [stat(term("Coverage", _OBSERVED), words.percent(run.info.summary.coverage), hours)]
    if use.kwh is not None:
        energy = term("Net energy", _NET) if use.meters.is_net else term("Energy", _USE)
        days = f"over {words.counted(found.days, 'day')}"
        cards.insert(0, stat(energy, f"{words.amount(use.kwh)} kWh", days))
    return stats(*cards)


def _energy(run: Run, kwh: float | None) -> Component:
    if kwh is None:
        return stat(term("Energy", _ENERGY), words.DASH, "The data is on/off, with no watts")
    detail = "used by the metered appliances"
    if (use := overview.use(run)).meters.totals and use.kwh is not None:
        whole = "The house’s net energy was" if use.meters.is_net else "The house used"
        detail += f". {whole} {words.amount(use.kwh)} kWh"
    if parts := [run.names[key] for key in suggestions(run, {})]:
        detail = f"may count {words.some(parts, 2)} twice"
    return stat(term("Energy", _ENERGY), f"{words.amount(kwh)} kWh", detail)


def _pairs(run: Run, query: ViewQuery) -> Component:
    if run.info.summary.note:
        return stat("Linked pairs", words.DASH, "Too little data")
    pairs = overview.linked_pairs(run)
    label = "See what goes together" if pairs else "See the rules"
    rules = house_path(run.house_id, "rules", RulesQuery(run=query.run, tab="pairs"))
    return stat("Linked pairs", f"{pairs:,}", dcc.Link(label, href=rules))


def _metered_share(run: Run, found: MeteredShare) -> Component:
    metered, mains = words.amount(found.metered_kwh), words.amount(found.mains_kwh)
    explanation = _SHARE
    if found.mains:
        channels = " + ".join(run.names[key] for key in found.mains)
        explanation += f" Compared with {channels}, over {words.counted(found.hours, 'hour')}."
    if not found.mains:
        detail = "No channel meters the whole house’s use"
    elif not found.hours or not found.metered_kwh:
        detail = "No hours can be compared"
    elif found.share is None:
        detail = f"The appliances’ {metered} kWh exceed the mains’ {mains}. Is one part of another?"
    else:
        detail = f"{metered} of {mains} kWh"
        detail += ", in the hours without generation" if found.generates else ""
    return stat(term("Share of mains", explanation), words.percent(found.share), detail)
