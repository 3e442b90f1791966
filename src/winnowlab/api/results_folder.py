"""Running a comparison, and the folder that it leaves."""

import json
import os
import shutil
import tempfile
import weakref
from pathlib import Path

from winnowlab.api.comparison import Comparison
from winnowlab.core.errors import InputError
from winnowlab.files.atomic import check_outputs, made_folder, write_text
from winnowlab.reports.display import plain
from winnowlab.reports.write import check_report
from winnowlab.studies.export import write_predictions
from winnowlab.studies.plan import Plan
from winnowlab.studies.run import check_scheduler, run_study
from winnowlab.studies.store import Store

STORE, SUMMARY, PREDICTIONS = "store.sqlite", "summary.json", "predictions.csv"


def run_comparison(
    plan: Plan, out: str | os.PathLike[str] | None, predictions: bool, scheduler: str | None
) -> Comparison:
    if scheduler is not None:
        check_scheduler(scheduler)
    if out is None:
        if predictions:
            raise InputError("predictions are written to the folder of results; give out too")
        return _run_in_scratch(plan, scheduler)
    folder = made_folder(out)
    check_report(folder, plan.inputs)
    check_outputs([folder / STORE, folder / SUMMARY, folder / PREDICTIONS if predictions else None], plan.inputs)
    # The store stays locked while the files are written, so that two runs never mix theirs.
    with Store(folder / STORE) as store:
        comparison = Comparison(run_study(plan, store, scheduler), plan, store.path)
        write_text(folder / SUMMARY, json.dumps(plain(comparison.to_json()), allow_nan=False))
        if predictions:
            write_predictions(plan, store, folder / PREDICTIONS)
        elif (folder / PREDICTIONS).exists():
            stale = f"{folder / PREDICTIONS} is not from this run; --predictions writes it anew."
            comparison.notices = (*comparison.notices, stale)
        comparison.report(folder)
    return comparison


def _run_in_scratch(plan: Plan, scheduler: str | None) -> Comparison:
    """The store lasts as long as the plan, which the result holds."""
    folder = Path(tempfile.mkdtemp(prefix="winnowlab-"))
    weakref.finalize(plan, shutil.rmtree, folder, ignore_errors=True)
    with Store(folder / STORE) as store:
        return Comparison(run_study(plan, store, scheduler), plan, store.path)
