"""The roles and units that an analyst can give a channel."""

from typing import get_args

from analytics.ingest import Unit
from analytics.model.house import Role

ROLE_LABELS = {role.value: role.title() for role in Role}
UNITS = list(get_args(Unit))
