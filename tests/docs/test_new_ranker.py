"""Follows the manual's recipe for a new ranker, without writing to the package's own folder."""

import json
import re
import sys
from pathlib import Path

import pytest
from sklearn.datasets import load_wine

import winnowlab as wl
from tools.catalog_page import page
from winnowlab import methods, rankers
from winnowlab.catalog import names, resolve
from winnowlab.cli.app import run

DOCS = Path(__file__).resolve().parents[2] / "docs"


def forget_the_catalog():
    for cached in (names.catalog, names.of_kind, resolve._resolve_text):
        cached.cache_clear()


@pytest.fixture
def with_the_new_ranker(tmp_path, monkeypatch):
    text = "".join(path.read_text(encoding="utf-8") for path in DOCS.glob("*.md"))
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    (file,) = (block for block in blocks if "class Range(Ranker" in block)
    (line,) = blocks[blocks.index(file) + 1].splitlines()
    (tmp_path / "range.py").write_text(file, encoding="utf-8")
    monkeypatch.setattr(rankers, "__path__", [*rankers.__path__, str(tmp_path)])
    exec(line, vars(methods))
    forget_the_catalog()
    yield
    del methods.Range, rankers.range, sys.modules["winnowlab.rankers.range"]
    forget_the_catalog()


def test_one_file_and_one_line_put_a_ranker_everywhere(with_the_new_ranker, capsys):
    assert run(["rank", "builtin:wine", "-m", "range", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scores"]["range"]["proline"] == 1680 - 278
    assert run(["methods", "range"]) == 0
    assert "The gap between a column's extremes." in capsys.readouterr().out
    assert "| `range` | The gap between a column's extremes. |" in page()
    X, y = load_wine(return_X_y=True, as_frame=True)
    assert list(wl.Selector("range", k=2).fit(X, y).get_feature_names_out()) == ["magnesium", "proline"]
    with pytest.raises(wl.InputError, match="range cannot take data, which has missing values"):
        wl.rank(X.mask(X > 1000), "range", target=y)
