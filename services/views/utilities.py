"""The associations paper's utility measures, as a table."""

import pandas as pd

from analytics.associations.utility import utility_table
from services.runs import Run
from services.views.overview import OverviewQuery, utility


def utilities_by_hour(run: Run, query: OverviewQuery) -> pd.DataFrame:
    """Return a row of measures for each appliance and hour, over the query's days."""
    return utility_table(utility(run, query), run.names)
