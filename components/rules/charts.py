"""The map, matrix, network and scatter. A point's `text` is the rule that a click opens."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.associations.factors import SLOTS, Factor, unit
from analytics.associations.folding import PairMap
from analytics.associations.network import Node
from analytics.associations.presets import Status
from components.base.words import shortened
from components.charts.figures import ACCENT, CONTRAST, MUTED, colour_key, figure, hour_axis, tint
from components.rules.measures import measure, rule_ids, slot_labels

Figure = dict[str, Any]
Names = Mapping[str, str]

MAP_LEFT, MAP_RIGHT = 280, 76  # pixels; assets/rules.css sets the hour picker to match
_ROW = 24
_SCALE = [[0, tint(ACCENT, 0.25)], [1, ACCENT]]
_BLANK = [[0, tint(MUTED, 0.12)], [1, tint(MUTED, 0.12)]]
_FIXED = {"fixedrange": True, "showgrid": False, "ticks": ""}
_DOWN = {"autorange": "reversed"}
_KEY_BESIDE = {"title": {"side": "right"}, "x": 1, "xpad": 8}
_KEY_BELOW = colour_key("", yref="container", y=0)
_SIDES = ("antecedent", "consequent")
_ENDED = (Status.FADING, Status.EXPIRED)


def pair_map(
    found: PairMap, names: Names, factor: Factor, colour: str, zone: str, narrow: bool
) -> Figure:
    """Return a heat map of pairs by slot, coloured by the measure `colour`.

    On a narrow screen each pair's name stands above its row, and the key below the map.
    """
    pairs, labels = [(names[x], names[y]) for x, y in found.pairs], slot_labels(factor)
    ids, hovers = np.full((2, *found.values.shape), None)
    for row, at in np.argwhere(~np.isnan(found.values)).tolist():
        ids[row, at] = ",".join([*found.pairs[row], str(found.slots[at])])
        counts = found.days_together[row, at], found.days_antecedent[row, at]
        hovers[row, at] = _hover(*pairs[row], labels[found.slots[at]], *counts, factor)
    across = _ticks(slot_ticks(factor)) | {"title": factor.title(), "tickangle": 0}
    key, gap = (_KEY_BELOW, 22) if narrow else (_KEY_BESIDE, 2)
    return by_slot(
        _cells(found.values, ids, hovers, colour, factor, key, gap),
        [_pair_label(*each, 46 if narrow else 38) for each in pairs],
        hour_axis(zone) if factor == "hour" else across,
        narrow,
    )


def by_slot(
    cells: Sequence[go.Heatmap],
    labels: Sequence[str],
    across: dict[str, Any],
    narrow: bool,
    ends: Sequence[str] = (),
) -> Figure:
    """Return a heat map whose columns stand under the picker's slots, with a label for each row.

    `ends` has a text for the right of each row, in a map that has no colour key.
    """
    above = {"xref": "paper", "x": 0, "xanchor": "left", "yshift": 17, "showarrow": False}
    beside = above | {"x": 1} | ({"xanchor": "right"} if narrow else {"xshift": 6, "yshift": 0})
    notes = [beside | {"y": row, "text": text} for row, text in enumerate(ends) if text]
    if not narrow:
        return figure(
            *cells,
            height=max(_ROW * len(labels), 72) + 52,
            margin={"l": MAP_LEFT, "r": MAP_RIGHT, "t": 4, "b": 48, "autoexpand": False},
            annotations=notes,
            xaxis=_FIXED | across,
            yaxis=_FIXED | _ticks(labels) | _DOWN,
        )
    below = 48 if ends else 96
    return figure(
        *cells,
        height=38 * len(labels) + 10 + below,
        margin={"l": 0, "r": 0, "t": 10, "b": below, "autoexpand": False},
        annotations=[above | {"y": row, "text": text} for row, text in enumerate(labels)] + notes,
        xaxis=_FIXED | across,
        yaxis=_FIXED | {"visible": False, "range": [len(labels) - 0.5, -0.5]},
    )


def slot_ticks(factor: Factor) -> list[str]:
    """Return a short axis label for each of a factor's slots."""
    if factor in ("hour", "week"):
        return [str(each) for each in SLOTS[factor]]
    return [each if factor == "season" else each[:3] for each in slot_labels(factor).values()]


def matrix(
    pairs: pd.DataFrame,
    keys: Sequence[str],
    names: Names,
    factor: Factor,
    colour: str,
    narrow: bool,
) -> Figure:
    """Return a heat map of antecedents by consequents, with both in the order of `keys`."""
    at = tuple([*map(keys.index, pairs[side])] for side in _SIDES)
    values = np.full((len(keys), len(keys)), np.nan)
    ids, hovers = np.full((2, *values.shape), None)
    values[at], ids[at] = pairs[colour], rule_ids(pairs, factor)
    hovers[at] = _hovers(pairs, names, factor)
    axis = _FIXED | _ticks([shortened(names[key], 15 if narrow else 24) for key in keys])
    height = int(np.clip(44 * len(keys), 200, max(440, 16 * len(keys)))) + 150
    # Where the names would run into each other, it scrolls.
    size = {"height": 13 * len(keys) + 260, "width": max(13 * len(keys) + 130, 330)}
    key = colour_key("", len=160) if narrow else _KEY_BESIDE
    return figure(
        *_cells(values, ids, hovers, colour, factor, key),
        **(size | {"font": {"size": 11}, "margin": {"t": 62}} if narrow else {"height": height}),
        xaxis=axis | {"title": "so is this", "tickangle": -90 if narrow else -45},
        yaxis=axis | _DOWN | {"title": "When this is on", "ticklabelstandoff": 4},
    )


def network(
    pairs: pd.DataFrame, nodes: Sequence[Node], names: Names, factor: Factor, narrow: bool
) -> Figure:
    """Return a figure with a node for each appliance, and a curve for each row of `pairs`."""
    height = max(300, min(34 * len(nodes), 520), 14 * len(nodes))
    squeeze = 130 / height if narrow else 1  # The ring is drawn slim, to leave room for the names.
    place = {node.key: complex(node.x, node.y) for node in nodes}
    start, end = (np.array([place[key] for key in pairs[side]], complex) for side in _SIDES)
    # Each link is a curve towards the middle, and to one side so that it clears its reverse.
    bend = (start + end) / 2 * (1 - abs(end - start) / 2) * 0.8 + (end - start) * 0.08j
    along = np.append(np.linspace(0, 1, 9), np.nan)[:, None]
    curves = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
    curves = squeeze * curves.real + 1j * curves.imag
    weights = np.digitize(pairs["days_together"] / pairs["days_together"].max(), [1 / 3, 2 / 3])
    links = [
        go.Scatter(
            **_xy(curves[:, weights == weight].T.ravel()),
            mode="lines",
            line={
                "color": tint(ACCENT, 0.3 + 0.15 * weight),
                "width": 1 + weight,
                "shape": "spline",
            },
            hoverinfo="skip",
        )
        for weight in range(3)
    ]
    arrows = go.Scatter(
        **_xy(curves[6]),
        mode="markers",
        marker={
            "symbol": "arrow",
            "angle": np.round(90 - np.angle(curves[7] - curves[5], deg=True)),
            "size": 11,
            "color": ACCENT,
        },
        text=rule_ids(pairs, factor).to_numpy(),
        hovertext=_hovers(pairs, names, factor),
        hovertemplate="%{hovertext}<extra></extra>",
    )
    linked = {*pairs["antecedent"], *pairs["consequent"]}
    dots = go.Scatter(
        **_xy(np.array([complex(squeeze * node.x, node.y) for node in nodes])),
        mode="markers+text",
        marker={
            "size": [13 if key in linked else 7 for key in place],
            "color": [ACCENT if key in linked else tint(MUTED, 0.6) for key in place],
            "opacity": 1,
            "line": {"width": 0},
        },
        text=[f" {shortened(names[key], 15 if narrow else 26)} " for key in place],
        textposition=["middle right" if node.x > 0 else "middle left" for node in nodes],
        textfont={
            "weight": [600 if key in linked else 400 for key in place],
            "size": 11 if narrow else 12,
        },
        customdata=list(place),
        hovertemplate="Show only the rules of<br>%{text}<extra></extra>",
        cliponaxis=False,
    )
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        *links,
        arrows,
        dots,
        height=height,
        showlegend=False,
        xaxis=hidden | {"range": [-1.05 * squeeze, 1.05 * squeeze]},
        yaxis=hidden | {"range": [-1.05, 1.05], "scaleanchor": "x"},
    )


def scatter(rules: pd.DataFrame, names: Names, factor: Factor) -> Figure:
    """Return a figure of rules by lift and confidence, sized by their days together."""
    ended = rules["status"].isin(_ENDED)
    size = (6 + 12 * np.sqrt(rules["days_together"] / rules["days_together"].max())).round()
    groups = (
        ("Rules", ~ended, ACCENT, "circle"),
        ("Fading or expired", ended, CONTRAST, "diamond"),
    )
    traces = [
        go.Scatter(
            x=rules["lift"][chosen].to_numpy(),
            y=rules["confidence"][chosen].to_numpy(),
            name=name,
            mode="markers",
            marker={
                "color": tint(colour, 0.55),
                "size": size[chosen].to_numpy(),
                "symbol": symbol,
                "line": {"width": 0},
            },
            text=rule_ids(rules[chosen], factor).to_numpy(),
            hovertext=_hovers(rules[chosen], names, factor),
            hovertemplate="%{hovertext}<br>Confidence %{y:.0%}, lift %{x:.2f}<extra></extra>",
        )
        for name, chosen, colour, symbol in groups
        if chosen.any()
    ]
    return figure(
        *traces,
        height=460,
        showlegend=bool(ended.any()),
        xaxis={
            "title": "Lift (times as often as usual, log scale)",
            "type": "log",
            "minorloglabels": "complete",
        },
        yaxis={"title": "Confidence", "tickformat": ".0%"},
    )


def _pair_label(x: str, y: str, room: int) -> str:
    first = shortened(x, max(room // 2, room - len(y)))
    return f"{first} → {shortened(y, room - len(first))} "


def _cells(
    values: Any,
    ids: Any,
    hovers: Any,
    colour: str,
    factor: Factor,
    key: dict[str, Any],
    ygap: int = 2,
) -> list[go.Heatmap]:
    column, gaps = measure(colour, factor), {"xgap": 2, "ygap": ygap}
    is_share = column.format == "percent"
    digits = ".0%" if is_share else f",.{column.digits}f"
    known = values[~np.isnan(values)]
    scale = {"zmin": 0, "zmax": known.max(initial=0) or 1}
    if is_share:
        scale = {"zmin": min(0.75, known.min(initial=1)), "zmax": 1}
    bar = key | {
        "title": key["title"] | {"text": column.title},
        "thickness": 8,
        "outlinewidth": 0,
        "tickformat": ".0%" if is_share else "~s" if scale["zmax"] > 999 else "",
        "nticks": 4,
        "ypad": 6,
    }
    blank = np.zeros(values.shape, np.int8)
    return [
        go.Heatmap(z=blank, colorscale=_BLANK, showscale=False, hoverinfo="skip", **gaps),
        go.Heatmap(
            z=values.round(4),
            text=ids,
            hovertext=hovers,
            colorscale=_SCALE,
            colorbar=bar,
            hoverongaps=False,
            hovertemplate=f"%{{hovertext}}<br>{column.title}: %{{z:{digits}}}<extra></extra>",
            **scale,
            **gaps,
        ),
    ]


def _ticks(labels: Sequence[str]) -> dict[str, Any]:
    """Labels on numbered places, since two appliances may share a name."""
    return {"tickvals": list(range(len(labels))), "ticktext": labels}


def _xy(points: Any) -> dict[str, Any]:
    return {"x": points.real.round(3), "y": points.imag.round(3)}


def _hover(x: str, y: str, when: str, together: float, antecedent: float, factor: Factor) -> str:
    return f"{x} → {y}, {when}: {together:,.0f} of {antecedent:,.0f} {unit(factor)}"


def _hovers(rules: pd.DataFrame, names: Names, factor: Factor) -> Any:
    labels = slot_labels(factor)
    fields = ("antecedent", "consequent", factor, "days_together", "days_antecedent")
    rows = zip(*(rules[each].tolist() for each in fields), strict=True)
    text = [_hover(names[x], names[y], labels[at], held, of, factor) for x, y, at, held, of in rows]
    return np.array(text, object)
