import dataclasses
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.collections import PolyCollection

import winnowlab as wl
from tests.reports.samples import AWKWARD, OPTIONS, awkward_table, crowded_summary, results
from winnowlab.reports import column_figures
from winnowlab.reports.canvas import rendered
from winnowlab.reports.comparison_charts import View
from winnowlab.reports.labels import LONGEST, shortened
from winnowlab.studies.summary import OPTIMISTIC


def texts(figure):
    return [text.get_text() for text in (*figure.axes[0].texts, *figure.texts)]


def bar_ends(figure):
    bars = [one for one in figure.axes[0].collections if isinstance(one, PolyCollection)]
    return [path.vertices[1, 0] for one in bars for path in one.get_paths()]


def test_score_bars_are_the_scores_in_order():
    rankings = results()["rank"]
    figure = rankings.plot()
    assert texts(figure)[: len(AWKWARD)] == rankings.ranked
    assert bar_ends(figure) == sorted(rankings.scores[0], reverse=True)


def test_the_curves_are_those_of_the_results():
    diagnosis, selection, search = (results()[name] for name in ("diagnose", "select", "search"))
    assert diagnosis.plot().axes[0].lines[0].get_ydata().tolist() == diagnosis.scores.tolist()
    assert selection.plot("size").axes[0].lines[0].get_ydata().tolist() == selection.choice.curve.means.tolist()
    _, path, result = search.plot("path").axes[0].lines
    assert path.get_ydata().tolist() == search.trace.scores[search.trace.path].tolist()
    assert result.get_xdata().tolist() == [len(search.names)]
    assert bar_ends(selection.plot("chosen")) == list(selection.estimate.frequencies.values())


@pytest.mark.parametrize("measure", ["auc", "size"])
def test_grouped_bars_are_the_results_by_method_and_data(measure):
    comparison = results()["compare"]
    frame, figure = comparison.to_frame(), comparison.plot("bars", measure=measure)
    for name, bars in zip(figure.legends[0].texts, figure.axes[0].containers, strict=True):
        assert list(bars.datavalues) == list(frame[frame["method"] == name.get_text()][measure])


def test_a_sweep_and_a_trade_off_are_those_of_the_named_data():
    comparison = results()["compare"]
    data = comparison.summary.collections[0].data[1]
    means = {cell.method: (cell.size, cell.scores["auc"].mean) for cell in data.cells}
    _, line = comparison.plot("sweep", data=data.name).axes[0].lines
    assert line.get_xydata().tolist() == [list(means[f"top(fisher, k={k})"]) for k in (1, 3)]
    points = [
        tuple(point) for line in comparison.plot("size", data=data.name).axes[0].lines for point in line.get_xydata()
    ]
    assert sorted(points) == sorted(means.values())


def test_groups_and_ranks_are_drawn_where_the_tests_put_them():
    collection = crowded_summary(12, 5).collections[0]
    standing = collection.standings[0]
    charts = {chart.kind: chart for chart in View.whole(collection, standing).charts()}
    dotted = [line for line in charts["scott_knott"].draw().axes[0].lines if line.get_marker() != "None"]
    assert [x for line in dotted for x in line.get_xdata()] == [place.mean_group for place in standing.places]
    assert len({line.get_marker() for line in dotted}) == standing.places[-1].group > 1

    dots, *cliques, ruler = charts["critical_difference"].draw().axes[0].lines
    ranks, difference = dots.get_xdata(), standing.omnibus.critical_difference
    assert ranks.tolist() == sorted(place.mean_rank for place in standing.places)
    assert np.ptp(ruler.get_xdata()) == pytest.approx(difference)
    for low, high in ((low, high) for low in ranks for high in ranks if low < high):
        is_joined = any(line.get_xdata()[0] <= low and high <= line.get_xdata()[1] for line in cliques)
        assert is_joined == (high - low <= difference)


def test_a_box_is_matplotlibs_own():
    sample = np.random.default_rng(0).standard_t(2, 80)
    (expected,) = matplotlib.cbook.boxplot_stats(sample)
    figure = column_figures.boxes({"a": np.append(sample, np.nan)}, "auc")
    whiskers, median, far = (line.get_xdata() for line in figure.axes[0].lines)
    assert [*whiskers, median[0], *bar_ends(figure)] == [expected[key] for key in ("whislo", "whishi", "med", "q3")]
    assert list(far) == sorted(expected["fliers"])


@pytest.mark.parametrize("scores", [[np.inf, 2, -1], [np.inf, np.inf, np.inf], [0, 0, 0], [1, np.nan, -np.inf]])
def test_any_scores_plot(scores):
    figure = column_figures.score_bars(["a", "b", "c"], np.array(scores, float), "score")
    ends, (low, high) = bar_ends(figure), figure.axes[0].get_xlim()
    assert all(low <= end <= high for end in ends)
    assert ends == sorted(ends, reverse=True)
    assert ("∞".encode() in rendered(figure, "svg")) == np.isinf(scores).any()


def test_a_hundred_thousand_columns_give_a_small_page(tmp_path):
    X = np.random.default_rng(0).normal(size=(6, 100_000))
    X[:, 777] = y = np.arange(6) % 2
    rankings = wl.rank(X, "welch_t", target=y)
    assert texts(rankings.plot())[0] == "c778"
    assert "The first 40 of 100,000 columns." in texts(rankings.plot())
    assert rankings.plot("profile").axes[0].lines[0].get_xdata()[-1] == 100_000
    assert rankings.report(tmp_path / "wide.html").stat().st_size < 200_000


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_a_figure_is_saved_by_its_ending_and_is_the_same_each_time(tmp_path, ending, start):
    paths = [tmp_path / f"{name}.{ending}" for name in "ab"]
    for path in paths:
        results()["rank"].plot("scores", path)
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_dollar_is_text_when_the_user_saves_the_figure(tmp_path):
    tables = [wl.read(awkward_table(seed).rename({"<script>": "$x^$"}), target="class") for seed in (0, 1)]
    data = [dataclasses.replace(table, source=f"${number}^$") for number, table in enumerate(tables)]
    comparison = wl.compare(data, ["all", "cfs"], learner=OPTIONS["learner"], folds=2)
    for figure in (comparison.plot("bars"), comparison.plot("chosen")):
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            figure.savefig(tmp_path / "own.svg")
        assert "^$<" in (tmp_path / "own.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("select", {"kind": "path"}, "no figure 'path'; choose from scores, size, folds, chosen"),
        ("rank", {"path": "scores.jpg"}, "end it in .svg, .pdf or .png"),
        ("compare", {"measure": "acu"}, "unknown measure 'acu'; did you mean 'auc'"),
        ("compare", {"data": "nowhere"}, "unknown data set"),
    ],
)
def test_a_figure_that_cannot_be_had_is_an_error(name, arguments, message):
    with pytest.raises(wl.InputError, match=message):
        results()[name].plot(**arguments)


def test_matplotlib_comes_late_and_keeps_its_state():
    program = """
import sys, winnowlab as wl
wl.compare, wl.select, wl.evaluate
import winnowlab.api.diagnose
rankings = wl.rank([[0, 1], [1, 1], [0, 2], [1, 3]], lambda X, y: [1, 2], target=[0, 1, 0, 1])
assert not {"matplotlib", "jinja2"} & set(sys.modules)
import matplotlib
before = matplotlib.rcParams["svg.fonttype"], matplotlib.rcParams["font.size"]
assert rankings.plot()._repr_png_().startswith(b"\\x89PNG")
assert before == (matplotlib.rcParams["svg.fonttype"], matplotlib.rcParams["font.size"])
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 70), st.text("ab", max_size=3), st.integers(0, 70), st.booleans()), max_size=9)
)
def test_shortened_names_fit_differ_and_keep_their_mark(parts):
    names = list({"x" * head + middle + "y" * tail + OPTIMISTIC * marked for head, middle, tail, marked in parts})
    short = shortened(names)
    assert len(set(short)) == len(names)
    assert all(len(text) <= LONGEST + len("9. ") for text in short)
    assert [text.endswith(OPTIMISTIC) for text in short] == [name.endswith(OPTIMISTIC) for name in names]
