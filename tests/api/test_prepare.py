import datetime

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csc_array, csr_array

from tests.steps.helpers import cells
from tests.support import SHARED, needs_shared
from winnowlab import InputError
from winnowlab.api.prepare import prepare
from winnowlab.data.loading.load import load

ROWS = "customer_id,code,size,plan,left\nk1,007,1.50,a,y\nk2,012,,b,n\nk3,007,1.50,a,y\nk4,012,3e0,,n\nk5,007,2,a,n\n"


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "raw.csv").write_text(ROWS)
    return tmp_path / "raw.csv"


def written(prepared, folder, name="out.csv"):
    return (folder / prepared.write(folder / name).path).read_text()


def test_without_steps_a_file_comes_out_as_it_went_in(raw):
    assert written(prepare(raw), raw.parent) == ROWS


def test_only_the_filled_cells_change(raw):
    prepared = prepare(raw, "impute", target="left")
    assert written(prepared, raw.parent) == ROWS.replace("012,,", "012,1.75,").replace("3e0,,", "3e0,a,")
    assert "impute filled 2 missing values in 2 columns." in prepared.notices


def test_steps_run_in_the_order_given_and_other_columns_follow_their_rows(raw):
    assert prepare(raw, ["clean", "impute"]).to_frame()["customer_id"].to_list() == ["k1", "k5"]
    assert prepare(raw, ["impute", "clean"]).to_frame()["customer_id"].to_list() == ["k1", "k2", "k4", "k5"]
    assert "code" not in prepare(raw, "clean").columns
    assert "code" in prepare(raw, "clean", keep=["code"]).columns
    assert "code" in prepare(raw, "clean", passed=["code"]).columns
    assert "plan" not in prepare(raw, drop=["plan"]).columns


def test_oversampling_writes_real_copies(raw):
    frame = prepare(raw, "balance(over)", target="left").to_frame()
    assert sorted(frame["left"]) == list("nnnyyy")
    with pytest.raises(InputError, match="--target"):
        prepare(raw, "balance")


def test_label_noise_reaches_the_file(raw):
    frame = prepare(raw, "add_noise(columns=1, labels=1)", target="left").to_frame()
    assert (frame.columns[-2:], frame["left"].to_list()) == (["noise1", "left"], list("nynyy"))


def test_types_and_long_numbers_survive_filling():
    frame = pl.DataFrame({"n": [2**60 + 1, None, 4, 4], "half": [1, 2, None, None], "flag": [True, None, True, False]})
    result = prepare(frame, "impute", use=["n"]).to_frame()
    assert result.rows() == [(2**60 + 1, 1, True), (4, 2, True), (4, 1.5, True), (4, 1.5, False)]
    assert result.dtypes == [pl.Int64, pl.Float64, pl.Boolean]


@pytest.mark.parametrize("ending", [".arff", ".libsvm", ".csv", ".tsv", ".parquet", ".xlsx"])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_we_read_what_we_write(tmp_path, ending, sparse, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20, 4)) * (rng.random((20, 4)) < 0.5)
    X[rng.random(X.shape) < 0.1] = np.nan
    y = rng.permutation(np.arange(20) % 3)
    prepare(csr_array(X) if sparse else X, target=y).write(tmp_path / f"out{ending}")
    again = load(tmp_path / f"out{ending}", target=None if ending in (".arff", ".libsvm") else "last")
    assert_array_equal(cells(again), X)
    assert [again.target.classes[label] for label in again.y] == list(map(str, y))


@pytest.mark.parametrize(("name", "last_line"), [("out.csv", "60,"), ("out.arff", "60,?"), ("out.svm", "0 1:60 2:nan")])
def test_durations_are_seconds_and_a_label_may_never_occur(tmp_path, name, last_line):
    wait, never = pl.Series([datetime.timedelta(minutes=1), None]), pl.Series([None, None], dtype=pl.Enum(["a"]))
    frame = pl.DataFrame({"wait": wait, "never": never})
    assert written(prepare(frame[:1]), tmp_path, name).splitlines()[-1] == last_line
    assert prepare(frame, "impute").to_frame()["wait"].to_list() == [60, 60]


def test_the_input_is_not_overwritten(raw):
    with pytest.raises(InputError, match="is an input"):
        prepare(raw, "log").write(raw)
    assert raw.read_text() == ROWS


@needs_shared
def test_the_words_of_the_sms_corpus_are_written_sparse(tmp_path):
    prepared = prepare(SHARED / "data" / "text" / "SMSSpamCollection", "words", target="first")
    again = load(prepared.write(tmp_path / "sms.arff").path)
    assert (again.sparse, again.n_rows, again.n_features, len(again.values.cells)) == (True, 5574, 1832, 66197)
    assert again.names == prepared.data.names


def test_a_numeric_target_that_came_as_a_vector_is_written():
    outcome = np.arange(40) * 1.25
    assert prepare(np.eye(40)[:, :2], target=outcome).to_frame()[:, -1].to_list() == outcome.tolist()


@pytest.mark.parametrize("options", [{}, {"target": [0, 1, 0]}, {"target": "c2"}])
@pytest.mark.parametrize("dtype", [np.float64, np.int64])
@pytest.mark.parametrize("sparse", [False, True])
def test_changing_an_array_afterwards_does_not_change_the_result(sparse, dtype, options):
    X = np.array([[1, 0], [2, 1], [5, 0]], dtype)
    source = csc_array(X) if sparse else X.copy()
    prepared = prepare(source, **options)
    (source.data if sparse else source)[:] = 7
    assert prepared.to_frame()["c1"].to_list() == [1, 2, 5]
