"""The former home of these names."""

from .appending import append_upload as extended
from .appending import match_keys, new_house
from .editing import Edits
from .editing import apply_edits as edited
from .editing import check_edits as with_settings

__all__ = ["Edits", "edited", "extended", "match_keys", "new_house", "with_settings"]
