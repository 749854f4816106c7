import plotly.graph_objects as go
import pytest

from components.charts.figures import colour_key, figure, graph, hour_axis, rows_height


@pytest.mark.parametrize(("rows", "side"), [(52, None), (500, "top")])
def test_a_chart_that_scrolls_has_its_scale_on_top(rows, side):
    cells = go.Heatmap(z=[[1]], colorbar=colour_key("Days"))
    drawn = figure(cells, height=rows_height(rows), xaxis=hour_axis("UTC"))
    assert drawn["layout"]["xaxis"].get("side") == side
    assert ("scrolling" in graph("chart", "Chart", drawn=drawn).className) == bool(side)
