import dataclasses

import numpy as np
import pytest

from tests.studies.support import write_arff
from winnowlab.api.compare import study
from winnowlab.api.diagnose import diagnose
from winnowlab.core.errors import InputError
from winnowlab.studies import diagnosing, diagnosis

pytestmark = pytest.mark.usefixtures("without_reports")


def diagnosed(folder, keys):
    write_arff(folder / "a.arff")
    common = 'format = 1\ndata = "a.arff"\nmethods = "all"\nlearner = "naive_bayes"\nholdout = 0.4\nrepeats = 3\n'
    (folder / "study.toml").write_text(common + keys)
    (found,) = study(folder / "study.toml", out=folder / "out").summary.diagnoses
    return found.findings


def test_a_study_gives_the_curve_of_diagnose_and_keeps_it(tmp_path, monkeypatch):
    found = diagnosed(tmp_path, 'diagnose = "fisher"')
    alone = diagnose(tmp_path / "a.arff", "fisher", learner="naive_bayes", holdout=0.4, repeats=3)
    assert (found.means.tolist(), found.verdict) == (alone.scores.tolist(), alone.verdict)
    assert found.scores == pytest.approx(np.mean(found.by_split, axis=0))
    assert diagnosed(tmp_path, 'diagnose = "fisher"\nsizes = [2]').sizes.tolist() == [2, len(found.ranked)]
    monkeypatch.delattr(diagnosing, "diagnose_data")
    np.testing.assert_equal(vars(diagnosed(tmp_path, 'diagnose = "fisher"')), vars(found))


def test_findings_that_were_stored_with_other_fields_are_made_anew(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        other = dataclasses.make_dataclass("Other", [("gone", int, 0)], bases=(diagnosis.Findings,), frozen=True)
        for module in (diagnosis, diagnosing):
            patch.setattr(module, "Findings", other)
        before = diagnosed(tmp_path, 'diagnose = "fisher"')
    assert diagnosed(tmp_path, 'diagnose = "fisher"').means.tolist() == before.means.tolist()


def test_a_study_tells_what_the_ranker_noticed_in_its_splits(tmp_path):
    found = diagnosed(tmp_path, 'diagnose = "ga_knn(chromosomes=2, size=1, threshold=1, children=1)"')
    assert any("2 of 2 searches did not reach" in notice for notice in found.notices)


@pytest.mark.parametrize(
    ("keys", "message"),
    [('diagnose = "cfs"', "ranker"), ('diagnose = "fisher"\nsizes = "each"', "sizes is"), ("sizes = [1]", "without")],
)
def test_a_faulty_diagnosis_is_refused_before_any_work(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        diagnosed(tmp_path, keys)
    assert not (tmp_path / "out").exists()
