import json

import numpy as np
import pandas as pd
import pytest

from tests.files.samples import classes, columns, content, load_like, read, saved
from winnowlab import InputError
from winnowlab.data.loading.like import typed_columns
from winnowlab.data.loading.load import load, load_with_table
from winnowlab.data.schema import Schema

FIRST = "customer_id;size;count;code;left\nP1;1,5;1.200;NA;no\nP2;2,25;7;DE;yes\nP3;3;8;FR;no\n"


@pytest.fixture
def schema(tmp_path):
    state = json.dumps(read(tmp_path, FIRST, target="left").schema.to_json())
    assert "P1" not in state
    return Schema.from_json(json.loads(state))


def test_the_schema_survives_json(tmp_path, schema):
    assert schema == read(tmp_path, FIRST, target="left").schema
    with pytest.raises(InputError, match="damaged"):
        Schema.from_json({"names": []})


def test_new_data_is_read_by_name_and_not_guessed_at(tmp_path, schema):
    path = saved(tmp_path, "code;extra;count\nNA;x;1.500\nde ;y;\nIT;z;2\n", "new.csv")
    data = load_like(path, schema, ["count", "code"], labelled=False)
    assert columns(data) == {"count": [1500, None, 2], "code": ["NA", "DE", None]}
    assert data.labels == {1: ("DE", "FR", "NA")}
    assert data.notices == ("Found a new label, which steps and models take as missing, in 1 cell of 'code': 'IT'.",)


def test_a_test_file_keeps_the_classes_and_may_lack_one(tmp_path, schema):
    data = load_like(saved(tmp_path, "left;size;count;code\nYES;1;2;FR\n?;1;2;FR\n", "test.csv"), schema)
    assert (classes(data), data.target, data.notices[-1]) == (["yes"], schema.target, "Left out 1 row without a class.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sizes;count;code;left\n1;2;DE;no\n", r"lacks the column 'size' \(the nearest name there is 'sizes'\)"),
        ("size;count;code;left\n1;2;DE;maybe\n", "has the class 'maybe', and training has 'no', 'yes'"),
        ("size;count;code\n1;2;DE\n", "lacks the target 'left'"),
        ("size,count,code,left\n1.5,2,DE,no\n", r"line 2, column 'size': '1.5' is not a number.*--decimal '\.'"),
    ],
)
def test_new_data_that_does_not_fit(tmp_path, schema, text, message):
    with pytest.raises(InputError, match=message):
        load_like(saved(tmp_path, text, "new.csv"), schema)


def test_a_frame_is_read_like_a_file_and_a_file_like_a_frame(tmp_path, schema):
    frame = pd.DataFrame(
        {"size": [1.5, 2], "count": [1.234, 3], "code": pd.Categorical(["FR", "DE"]), "left": [True, False]}
    )
    expected = {"size": [1.5, 2], "count": [1.234, 3], "code": ["FR", "DE"]}
    assert columns(load_like(frame, schema, labelled=False)) == expected
    path = saved(tmp_path, "size;count;code;left\n1,5;1,234;FR;TRUE\n2;3;DE;FALSE\n", "new.csv")
    assert content(load_like(path, load(frame, target="left").schema)) == (expected, ["True", "False"])


def test_without_names_columns_match_by_position(tmp_path):
    schema = read(tmp_path, "a,1,2\nb,3,5\na,4,4\n", target="first").schema
    for new in (np.array([[7, 8]]), saved(tmp_path, "b,7,8\n", "1.csv"), saved(tmp_path, "c3,c2\n8,7\n", "2.csv")):
        assert columns(load_like(new, schema, labelled=False)) == {"c2": [7], "c3": [8]}
    assert classes(load_like(np.array([[7, 8]]), schema, target=["b"])) == ["b"]
    with pytest.raises(InputError, match="has 1 column, and the first data had 2 features"):
        load_like(np.ones((3, 1)), schema)


@pytest.mark.parametrize("row", ["-1 2:5", "-1 2:5 9:1", "-1 0:4 2:5"])
def test_a_sparse_test_file_may_be_narrower_or_wider(tmp_path, row):
    schema = read(tmp_path, "1 1:1 3:1\n-1 2:1\n", "train.svm").schema
    assert content(load_like(saved(tmp_path, row, "test.svm"), schema)) == ({"c1": [0], "c2": [5], "c3": [0]}, ["-1"])


def test_one_new_message(tmp_path):
    schema = read(tmp_path, "".join(f"{row % 2}\tcall me at {row} sharp\n" for row in range(6)), "sms").schema
    assert load_like(saved(tmp_path, '1\t"yes\n', "new"), schema).texts["c2"].tolist() == ['"yes']


def test_columns_are_typed_for_writing(tmp_path):
    data, table = load_with_table(saved(tmp_path, FIRST), target="left")
    ids, sizes = typed_columns(table, data.schema, [0, 1])
    assert (ids.texts().tolist(), sizes.values.tolist()) == (["P1", "P2", "P3"], [1.5, 2.25, 3])
