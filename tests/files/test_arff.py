import random
import subprocess
import sys

import numpy as np
import pytest

from tests.files.samples import classes, columns, content, read, saved, set_aside
from winnowlab import InputError
from winnowlab.data.loading.load import load, load_with_table
from winnowlab.files.readers.tokens import Tokens

HEADER = """% a comment
@RELATION 'all of it'
@attribute 'a b' REAL [0, 9]
@Attribute colour {red, 'dark blue', "it\\'s", '?'} % the colour
@attribute note string
@attribute day date "yyyy-MM-dd'T'HH:mm"
@attribute class{yes,no}
@DATA
"""
ARFF = f"""{HEADER}1.5, 'dark blue', 'a\\tb\\101', 1970-01-02T00:01, no
% between rows

?\t"it's" x ? yes, {{2.5}} % after a row
{{0 3e2, 1 '?', 2 x, 4 no}}, {{2}}
{{}}
"""
LIBSVM = "# a comment\n+1 1:0.50 3:2 # another\n-1 2:1e-3\n1 3:1 1:4\n-1\n"


def test_all_of_arff(tmp_path):
    data, table = load_with_table(saved(tmp_path, ARFF, "a.arff"), use="day")
    assert columns(data) == {
        "a b": [1.5, None, 300, 0],
        "colour": ["dark blue", "it's", "?", "red"],
        "note": ["a\tbA", "x", "x", None],
        "day": [86460, None, 0, 0],
    }
    assert (classes(data), data.target.classes) == (["no", "yes", "no", "yes"], ("yes", "no"))
    assert data.weights.tolist() == [1, 2.5, 2, 1]
    assert data.sparse
    assert table.cells([0])[0].to_list() == ["1.5", None, "3e2", "0"]


def test_dense_rows_with_weights(tmp_path):
    data = read(tmp_path, ARFF[: ARFF.index("{0 3e2")].replace("\n", "\r\n").encode("utf-8-sig"), "no ending")
    assert (columns(data)["a b"], data.weights.tolist(), data.sparse) == ([1.5, None], [1, 2.5], False)
    assert set_aside(data) == {"day": "date"}


def test_numbers_are_rounded_as_python_rounds_them():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=20_000) * 10.0 ** rng.integers(-8, 12, 20_000)
    halfway = [f"{2**52 + number}.5" for number in range(50)] + [str(2**53 + number) for number in range(50)]
    texts = [form % number for form in ("%r", "%.17e", "%.3f", "%.15g") for number in numbers.tolist()] + halfway
    read_numbers = Tokens.of(f"{' '.join(texts)}\n".encode()).numbers
    is_read = ~np.isnan(read_numbers)
    assert is_read.mean() > 0.9
    assert (read_numbers == [float(text) for text in texts])[is_read].all()


def test_numbers_that_the_kernel_leaves(tmp_path):
    texts = ["1e-300", "123456789012345678901234567890", "0.000000000000000000000000001", "9007199254740993", "'4'"]
    rows = "".join(f"{text},{'ab'[at % 2]}\n" for at, text in enumerate(texts))
    data = read(tmp_path, f"@attribute x real\n@attribute y {{a,b}}\n@data\n{rows}", "a.arff")
    assert columns(data)["x"] == [float(text.strip("'")) for text in texts]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}1,red,x,?\n", "a.arff, line 9: 4 values for 5 attributes"),
        (f"{HEADER}1,red,x,?,no,7\n", "line 9: 6 values"),
        (f"{HEADER}\n1,green,x,?,no\n", "line 10, column 'colour': 'green' is not a declared label"),
        (f"{HEADER}1e,red,x,?,no\n", "line 9, column 'a b': '1e' is not a number"),
        (f"{HEADER}1,red,x,1970,no\n", "line 9, column 'day'.*not a date"),
        (f"{HEADER}Infinity,red,x,?,no\n", "line 9, column 'a b': the value is infinite"),
        (f"{HEADER}1,red,x,?,no,{{-1}}\n", "line 9.*weight is negative"),
        (f"{HEADER}{{5 1}}\n", "line 9: '5' is no column"),
        (f"{HEADER}{{1 red, 0 1}}\n", "line 9: '0' is no column"),
        (f"{HEADER}{{0 1\n", "line 9: this sparse row is broken"),
        (HEADER.replace("note string", "bag relational"), "line 5: attribute 'bag' is relational"),
        (HEADER.replace("note string", "day string"), "line 6: attribute 'day' is declared twice"),
        (HEADER.replace("@DATA", ""), "no @data line"),
    ],
)
def test_broken_arff(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, "a.arff")


def test_libsvm(tmp_path):
    data, table = load_with_table(saved(tmp_path, LIBSVM, "no ending"))
    assert content(data) == ({"c1": [0.5, 0, 4, 0], "c2": [0, 0.001, 0, 0], "c3": [2, 0, 1, 0]}, ["1", "-1", "1", "-1"])
    assert data.sparse
    assert table.cells([0])[0].to_list() == ["0.50", "0", "4", "0"]


def test_libsvm_from_zero_with_queries(tmp_path):
    data = read(tmp_path, "a qid:7 0:1\nb qid:7 2:1\na qid:9 1:1\n", "a.svm", width=4)
    assert (data.names, data.groups.tolist(), classes(data)) == (("c0", "c1", "c2", "c3"), [0, 0, 1], ["a", "b", "a"])


@pytest.mark.parametrize(("rows", "third"), [("1:1 3:7 \n\n2:1 \n", 7), ("1 3 \n\n2 \n", 1)])
def test_the_sparse_nips_forms(tmp_path, rows, third):
    saved(tmp_path, "Number of features: 4\n", "set.param")
    data = read(tmp_path, rows, "set_train.data", labels=saved(tmp_path, "1\n-1\n1\n", "set_train.labels"))
    expected = {"c1": [1, 0, 0], "c2": [0, 0, 1], "c3": [third, 0, 0], "c4": [0, 0, 0]}
    assert content(data) == (expected, ["1", "-1", "1"])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1 2 3", "line 2: '2' is out of place"),
        ("1 2:", "line 2: '2' is out of place"),
        ("1 2:x", "line 2: 'x' is not a number"),
        ("1 -2:1", "line 2: '-2' is not an index"),
        ("1 2:1 2:3", "line 2: '2' comes twice"),
        ("1 4000000000:1", "the limit is 5,000,000"),
    ],
)
def test_broken_libsvm(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"-1 1:1\n{row}\n", "a.libsvm")


def mangled(text, rng):
    pieces = [*"{}'\"\\%,:?#@ \n\t\r\0-.e019", "é", "99999999999", "1e999", "nan", "@data", "{}", "qid:", "yyyy"]
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(["", *pieces]) + text[at + rng.choice([0, 0, 1, 2, 9, 500]) :]
    return text


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ARFF, "a.arff"),
        (ARFF[: ARFF.index("{0 3e2")], "a.arff"),
        (LIBSVM, "a.libsvm"),
        ('a;b;c\n1,5;"x";p\n2;y;q\n', "a.txt"),
    ],
    ids=["sparse arff", "dense arff", "libsvm", "delimited"],
)
def test_mangled_text_gives_a_result_or_an_input_error(tmp_path, text, name):
    rng, outcomes = random.Random(0), set()
    for _ in range(300):
        try:
            outcomes.add(type(load(saved(tmp_path, mangled(text, rng), name), target="last")).__name__)
        except InputError as error:
            outcomes.add("error" if "\n" not in str(error) else str(error))
    assert outcomes == {"Dataset", "error"}


def test_plain_arff_and_the_built_in_sets_need_no_heavy_library(tmp_path):
    path = saved(tmp_path, "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n?,b\n", "a.arff")
    code = (
        "import sys, scipy.linalg; given = set(sys.modules);"  # Numba loads it, and an old one loads scipy.sparse.
        f"from winnowlab.data.loading.load import load; load({str(path)!r}); load('builtin:wine');"
        "print(*{'pandas', 'polars', 'scipy.io', 'scipy.sparse', 'sklearn'} & set(sys.modules) - given)"
    )
    assert not subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.strip()
