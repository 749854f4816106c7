"""Events: what demand-response events delivered, in a house or in a group."""

from pages.events import group as group
from pages.events import house as house
