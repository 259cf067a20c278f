"""Drawings, charts and the picture of a graph."""

from itertools import combinations
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from winded.core.errors import WindedError
from winded.core.graph.overview import Link, Overview, StateSummary
from winded.core.graph.picture import draw
from winded.core.plot import lettering
from winded.core.plot.charts import Panel, Series, line_chart, ticks
from winded.core.plot.drawing import Drawing, Line, Pen, Text
from winded.core.plot.raster import to_pixels
from winded.core.plot.style import Colour
from winded.core.plot.svg import to_svg
from winded.scene.drawing.images import as_image, save_drawing

BLACK, WHITE = Colour(0, 0, 0), Colour(255, 255, 255)


def ink(drawing):
    return to_pixels(drawing, lambda words: [], scale=1)[..., 0] / 255


def texts(drawing):
    return [item for item in drawing.items if isinstance(item, Text)]


def pixels(image):
    return np.array(image.pixels).reshape(image.size[1], image.size[0], 4)[::-1]


def overview(count):
    names = [f"state {number} " + "W" * (number % 7 * 9) for number in range(count)]
    states = [
        StateSummary(name, (name,) * (1 + n), 3.0 * n, 1.2, n != 3, n != 4)
        for n, name in enumerate(names)
    ]
    links = [Link(a, b, len(a), len(b) > 50) for a in names for b in names[::3]]
    return Overview(tuple(states), tuple(links), {"Cartwheel": "Nothing leads to it. " * 12})


@given(st.floats(20, 40), st.floats(20, 40), st.floats(4, 19))
def test_a_disc_covers_its_area(x, y, radius):
    drawing = Drawing(60, 60, BLACK)
    drawing.circle((x, y), radius, WHITE)
    cover = ink(drawing)
    assert cover.sum() == pytest.approx(np.pi * radius**2, rel=0.015)
    assert cover.sum(axis=0) @ (np.arange(60) + 0.5) / cover.sum() == pytest.approx(x, abs=0.05)


def test_shapes_are_cut_at_the_edges_and_smooth_within():
    drawing = Drawing(10, 4, BLACK)
    drawing.polygon([(6.25, -50), (99, -50), (99, 50), (6.25, 50)], WHITE)
    drawing.circle((-30, 2), 5, WHITE)
    assert ink(drawing) == pytest.approx(np.tile([0] * 6 + [0.75, 1, 1, 1], (4, 1)), abs=0.01)


def test_a_line_is_inked_once_where_it_overlaps_and_dashes_leave_gaps():
    drawing = Drawing(60, 20, BLACK)
    drawing.line([(0, 5), (50, 5), (20, 5)], Pen(WHITE.faded(0.5), 2))
    drawing.line([(0, 15), (60, 15)], Pen(WHITE, 2, dash=10))
    assert ink(drawing)[5, :50] == pytest.approx(0.5, abs=0.01)
    assert ink(drawing)[15, 5::10].tolist() == [1, 0, 1, 0, 1, 0]


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_makes_a_valid_svg(words):
    drawing = Drawing(10, 10)
    drawing.text(words + "</text><script>&", 0, 0)
    _, text = ElementTree.fromstring(to_svg(drawing).encode())
    assert text.text.endswith("</text><script>&")


@given(st.text(min_size=1), st.floats(30, 300))
def test_text_is_made_to_fit(words, room):
    lines = lettering.wrapped(words, 12, room)
    assert "".join("".join(lines).split()) == "".join(words.split())
    for line in [*lines, lettering.shortened(words, 12, room)]:
        assert lettering.width(line, 12) <= room + 1e-6


@given(st.floats(-1e4, 1e4), st.floats(1e-3, 1e5))
def test_ticks_span_the_values(low, span):
    marks = ticks(low, low + span, 4)
    assert 3 <= len(marks) <= 9
    assert marks[0] <= low + 1e-6 * span
    assert marks[-1] >= low + span - 1e-6 * span


def test_a_long_curve_keeps_its_peak_and_its_gap():
    values = np.zeros(100_001)
    values[25_000], values[60_000:70_000] = 8, np.nan
    chart = line_chart("", np.linspace(0, 40, len(values)), "", [Panel("", [Series("", values)])])
    before, _after = (i.points for i in chart.items if isinstance(i, Line) and len(i.points) > 2)
    labels = {text.words: text for text in texts(chart)}
    assert len(before) < 1000
    peak = before[before[:, 1].argmin()]
    assert peak == pytest.approx((labels["10"].x, labels["8"].y - 4))


@pytest.mark.parametrize("values", [[], [3.0], [0.0, 0.0], [np.nan, np.inf], [-1e12, 1e-12]])
def test_charts_cope_with_awkward_values(values):
    panel = Panel("Load", [Series("elbow", np.array(values))])
    chart = line_chart("Title", np.arange(len(values)), "Time", [panel])
    assert "nan" not in to_svg(chart)
    assert np.ptp(ink(chart)) > 0.3


@pytest.mark.parametrize("count", [0, 1, 2, 3, 7, 13, 40])
def test_no_words_of_a_graph_collide_or_leave_the_page(count):
    drawing, boxes = draw(overview(count)), []
    for text in texts(drawing):
        width = lettering.width(text.words, text.size)
        left = text.x - width * (text.anchor == "end")
        boxes.append((left, text.y - 0.8 * text.size, left + width, text.y + 0.2 * text.size))
    assert np.min(boxes) > 0
    assert (np.max(boxes, axis=0)[2:] < (drawing.width, drawing.height)).all()
    for a, b in combinations(boxes, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


def test_a_graphs_picture_shows_its_problems():
    graph = overview(7)
    drawing = draw(graph)
    words = [text.words for text in texts(drawing)]
    in_legend = 1
    assert words.count("cannot be reached") == words.count("cannot be left") == 1 + in_legend
    assert "Cartwheel" in words
    assert graph.left_out["Cartwheel"].strip() in " ".join(words)
    dashed = [item for item in drawing.items if isinstance(item, Line) and item.pen.dash]
    assert len(dashed) == sum(link.is_interpolated for link in graph.links) + in_legend


@pytest.mark.parametrize("words", ["Walk", "Ходьба", "歩く", "مشي", "😀", "a\udc80\0"])
def test_any_writing_system_is_rendered_and_leaves_no_data(scene, tmp_path, words):
    drawing = Drawing(100, 40, BLACK)
    drawing.text(words, 10, 30, 20, WHITE)
    drawing.text(" ", 10, 30)
    save_drawing(drawing, tmp_path / "a.PNG")
    assert not [*bpy.data.objects, *bpy.data.curves, *bpy.data.fonts]
    lit = pixels(bpy.data.images.load(str(tmp_path / "a.PNG")))[..., 0] > 0.5
    assert lit.sum() > 100
    assert not lit[:, :16].any()


def test_an_image_replaces_only_an_earlier_drawing_and_survives_a_save(scene, tmp_path):
    own, drawing = bpy.data.images.new("Graph", 3, 3), Drawing(20, 10, BLACK)
    drawing.circle((5, 3), 2, Colour(200, 100, 50))
    first = as_image(Drawing(5, 5), "Graph")
    assert tuple(first.size) == (10, 10)
    assert as_image(drawing, "Graph") == first != own
    expected = to_pixels(drawing, lambda words: []) / 255
    assert pixels(first) == pytest.approx(expected, abs=1e-3)
    first.use_fake_user, name = True, first.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert pixels(bpy.data.images[name]) == pytest.approx(expected, abs=1e-3)


def test_other_formats_are_refused(tmp_path):
    with pytest.raises(WindedError, match=r"\.png or \.svg"):
        save_drawing(Drawing(5, 5), tmp_path / "a.jpg")
    assert not list(tmp_path.iterdir())
