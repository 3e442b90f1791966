import pickle
import types

import numpy as np

from tests.searches.landscapes import all_subsets, rugged, run
from winnowlab.core.subsets import Scores


def test_the_frame_lists_every_subset_by_name_with_the_measures_own_sign():
    trace = pickle.loads(pickle.dumps(run("forward", lambda s: -abs(sum(s) - 2), 3, sign=-1.0).trace))
    frame = trace.to_frame()
    assert list(frame["columns"]) == [[], ["c0"], ["c1"], ["c2"], ["c0", "c2"], ["c1", "c2"]]
    assert list(frame["size"]) == [0, 1, 1, 1, 2, 2]
    assert list(frame["search_score"]) == [2, 2, 1, 0, 0, 1]
    assert list(trace.to_frame("path")["entry"]) == list(frame["entry"][frame["on_path"]]) == [0, 3]


def test_the_pareto_front_holds_the_subsets_that_no_smaller_one_matches():
    for seed in range(5):
        score, front = rugged(seed), []
        for size in range(8):
            best = max((subset for subset in all_subsets(7) if len(subset) == size), key=score)
            if not front or score(best) > score(front[-1]):
                front.append(best)
        trace = run("exhaustive", score).trace
        assert [tuple(trace.subset(entry)) for entry in trace.pareto_front] == front


def test_a_move_on_wide_data_takes_a_dozen_bytes():
    def score(moves):
        last = moves.flips if len(moves.flips) else np.zeros(1)
        return Scores(last + float(moves.parent.sum()), np.empty((moves.n_moves, 0)))

    outcome = run("forward", types.SimpleNamespace(score=score), 100_000, k=4)
    trace = outcome.trace
    assert outcome.columns.tolist() == trace.subset(-1).tolist() == [99_996, 99_997, 99_998, 99_999]
    assert len(trace) == 1 + 400_000 - 6
    assert len(pickle.dumps(trace)) - len(pickle.dumps(trace.names)) < 12.1 * len(trace)
