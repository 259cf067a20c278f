"""Tables of numbers, and paths, in the forms that people save and type them."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from winded.core import limits
from winded.core.errors import WindedError
from winded.core.formats.ground_points import read_ground_points
from winded.core.formats.kinect import read_joints
from winded.core.formats.tables import read_table

POINTS = [[0, 0], [1.5, -0.25], [3, 2.75]]
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "path.csv").write_bytes(text.encode(encoding))
        return tmp_path / "path.csv"

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "0,0\n1.5,-0.25\n3,2.75",
        "x,y\r\n0,0\r\n\r\n1.5,-0.25\r\n3,2.75\r\n,\r\n",
        "sep=;\nX;Y\n0;0\n1,5;-0,25\n3;2,75\n",
        "0\t0\n1,5\t-0,25\n3\t2,75\n",
        "0 0\n1,5  -0,25\n3 2,75\n",
        "  0   0\n1.5 −0.25 # the door\n\n// onward\n3 2.75e0\n",
        '"x","y"\n"0","0"\n"1,5","-0,25"\n"3","2,75"\n',
        "(0, 0),\n(1.5, -.25),\n(3, +2.75)\n",
        "0,\t0\n1.5,\t-0.25\n3,\t2.75\n",
        "# y,x\n0,0\n-0.25,1.5\n2.75,3\n",
        "Route 4\nMade,2026\n\nname,time,Y,X\nstart,0,0,0\ndoor,1,-0.25,1.5\nend,2,2.75,3\n",
        "pos_x (cm),pos_y (cm)\n0,0\n150,-25\n300,275\n",
        "x,y\nmm,mm\n0,0\n1500,-250\n3000,2750\n",
        'x [mm],y [mm]\n0,0\n"1,500.0",-250\n"3,000",2750\n',
        "0,0,1\n1.5,-0.25,1\n3,2.75,1\n",
        "x,y\n0,0\n1.5,-0.25\nx,y\n3,2.75\n",
        "Route, north\nname x y\na 0 0\nb 1,5 -0,25\nc 3 2,75\n",
        "Route, north\n0;0\n1,5;-0,25\n3;2,75\n",
        "name,x,y\n,millimetres,[cm]\na,0,0\nb,1500,-25\nc,3000,275\n",
        "x,y\n# cm,cm\n0,0\n150,-25\n300,275\n",
        "y,x\n-,-\n0,0\n-0.25,1.5\n2.75,3\n",
        "x in metres,y in metres\n0,0\n1.5,-0.25\n3,2.75\n",
        "name,x,y\na,0,0\nb,1.5,-0.25\nc,3,2.75\nTotal,4.5,2.5\nMean:,1.5,0.83\nMax,3,2.75\n",
        "n;x;y\n1;0;0\n2;1,5;-0,25\n3;3;2,75\nSumme;4,5;2,5\n",
        "x,y\n0,0\n1.5,-0.25\n3,2.75\nTotal: 3 points\n",
        "name,x,y\nMax,0,0\nTotal,1.5,-0.25\nc,3,2.75\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_form_gives_the_same_points(saved, text, encoding):
    assert read_ground_points(saved(text, encoding)) == pytest.approx(np.array(POINTS))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n0,0\n1,5,2,5\n3,3\n", "Line 3 .* 4 values"),
        ("x,y\n0,0,0,0\n1,5,2,5\n3,0,3,0\n", "Line 2 .* decimal commas"),
        ("0,O\n1,1\n2,2\n", "Line 1 .* 'O' in column 2"),
        ("x,y\n0,0\n1\n2,2\n", "Line 3 .* nothing in column 2"),
        ("x,y\n0,0\n1,1e999\n2,2\n", "Line 3 .* '1e999'"),
        ("0\t0\n1,500\t2,250\n", "decimals or thousands"),
        ("0,0,0\n1,1,1\n2,4,3\n", "head those columns x and y"),
        ("x,y,z\n0,1,0\n1,1,2\n", "as if Y were up"),
        ("x,y\n", "no rows of numbers"),
        ("name,x,y\na,0,0\nb,4,0\nTotal,9,9\n", "Line 4 .* 'Total'"),
        ("name,x,y\na,0,0\nb,4,0\nMax,4,4\nc,0,4\n", "Line 4 .* 'Max'"),
        ("name,x,y\na,0,0\nb,4,0\nSubtotal,4,0\nc,1,4\n", "Line 4 .* 'Subtotal'"),
        ("x,y\nfurlongs,furlongs\n0,0\n1,1\n", "furlongs.* mm, cm"),
        ("x (px),y (px)\n0,0\n1,1\n", "px.* unit"),
        ("x (m),y (m)\ncm,cm\n0,0\n1,1\n", "unit does not fit"),
        ("PK\3\4\0\0", "not a text file"),
    ],
)
def test_what_could_be_misread_is_refused(saved, text, cause):
    with pytest.raises(WindedError, match=cause):
        read_ground_points(saved(text))


def test_other_columns_may_hold_text_and_gaps(saved):
    table = read_table(saved("when;a;b\n2026-01-02 10:00;1,5;\n2026-01-02 10:01;2;3\n-;n/a;4\n"))
    assert (table.header, table.numeric) == (("when", "a", "b"), (1, 2))
    expected = [[1.5, np.nan], [2, 3], [np.nan, 4]]
    np.testing.assert_array_equal(table.numbers(table.numeric, allow_gaps=True), expected)


def test_a_table_that_is_too_long_is_refused(saved):
    with pytest.raises(WindedError, match="limit"):
        read_table(saved("1,2\n" * (limits.MAX_FRAMES + 5)))


@reusing_files
@given(
    st.lists(st.tuples(*[st.floats(-1e4, 1e4)] * 3), min_size=1, max_size=20),
    st.sampled_from([(",", "."), (", ", "."), (";", ","), (";", "."), ("\t", ","), (" ", ".")]),
    st.booleans(),
)
def test_numbers_read_back(saved, rows, marks, has_header):
    lines = [["a", "b", "c"]] * has_header + [
        [f"{value:.5f}".replace(".", marks[1]) for value in row] for row in rows
    ]
    table = read_table(saved("\n".join(map(marks[0].join, lines))))
    assert table.numbers(table.numeric) == pytest.approx(np.array(rows), abs=1e-5)
    assert table.header == ("a", "b", "c") * has_header


@settings(reusing_files, max_examples=300)
@given(st.text("012,,;.\n\n\t \"'#xy-e()", max_size=40))
def test_any_text_is_read_or_explained(saved, text):
    try:
        points = read_ground_points(saved(text))
    except WindedError as error:
        assert "path.csv" in str(error)
    else:
        assert points.shape[1] == 2
        assert np.isfinite(points).all()


def test_a_kinect_table_is_read_by_its_units_and_its_time_is_no_coordinate(saved):
    def table(units):
        titles = [f"c{i}" for i in range(len(units))]
        rows = [
            ["time", *titles],
            ["ms", *units],
            *([t, *[200] * len(units)] for t in (0, 50, 100)),
        ]
        return saved("\n".join(",".join(map(str, row)) for row in rows))

    recording = read_joints(table(["cm", "cm", "mm"] * 25))
    assert recording.rate == 20 and recording.points[1, 3] == pytest.approx([2, 2, 0.2])
    with pytest.raises(WindedError, match="px"):
        read_joints(table(["px"] * 75))
    with pytest.raises(WindedError, match="74 columns"):
        read_joints(table(["cm"] * 74))
