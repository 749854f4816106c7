"""Ties the controls for peak days to the one field of the link that they make up together."""

from dash import MATCH, ClientsideFunction, Input, Output, State, clientside_callback

_FIELD = {"view": MATCH, "field": "peak_days", "text": False}
_PARTS = [{"view": MATCH, "peak": part} for part in ("kind", "count", "dates")]

clientside_callback(
    ClientsideFunction("peakDays", "follow"),
    *(Output(part, "value") for part in _PARTS),
    Output({"view": MATCH, "peak": "group"}, "className"),
    Input(_FIELD, "value"),
    *(Input(part, "value") for part in _PARTS),
    State(_FIELD, "id"),
    prevent_initial_call=True,
)
