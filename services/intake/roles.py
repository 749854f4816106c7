"""Old names, until their importers are renamed."""

from analytics.prepare.named_roles import check_roles, mains_among, role_edits

__all__ = ["check_roles", "mains_among", "role_edits"]
