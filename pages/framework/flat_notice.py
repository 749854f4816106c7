"""The warning that loads went flat, as when their meter fails."""

from dash.development.base_component import Component

from components.base.blocks import bullets, notice
from services.runs import Run
from services.views.overview import flat_loads


def flat_notice(run: Run) -> Component | None:
    """Return a notice with a sentence for each such meter, or None if there is none."""
    if not (notes := flat_loads(run)):
        return None
    return notice(bullets(notes) if len(notes) > 1 else notes[0])
