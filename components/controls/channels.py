"""The roles, kinds and units that an analyst can give a channel."""

from typing import get_args

from analytics.ingest import Unit
from analytics.model.channels import Kind
from analytics.model.house import Role

ROLE_LABELS = {role.value: role.title() for role in Role}
KIND_LABELS = {
    kind.value: kind.replace("_", " ").capitalize() for kind in Kind if kind is not Kind.TEMPERATURE
}
UNITS = list(get_args(Unit))
