"""Selectors one after another."""

import contextlib
import dataclasses
from typing import Any

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError
from winnowlab.core.method import Takes, param
from winnowlab.core.seeds import derive
from winnowlab.data.dataset import Dataset
from winnowlab.searches.exhaustive import TooManySubsets
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod
from winnowlab.selectors.sizes import Size, count_of
from winnowlab.validation.context import Context


class Chain(SelectionMethod, name="chain"):
    """Run selectors in turn, each on the columns that the one before it kept."""

    takes = Takes.ANY_TARGET

    stages: tuple[SelectionMethod, ...] = param(kw_only=False, doc="The selectors; a quick filter usually goes first.")
    k: Size | None = param(
        default=None, above=0, or_share=True, doc="The last stage's `k`. A share is of the chain's own input."
    )

    @property
    def uses_target(self) -> bool:
        return any(stage.uses_target for stage in self._stages_with(self.k))

    def check_parameters(self) -> None:
        if not self.stages:
            raise InputError("chain has no stage; write it like chain(top(info_gain, k=50), cfs)")
        if any(part.name == "pca" for stage in self.stages[:-1] for part in stage.parts()):
            raise InputError("chain: pca makes new columns, so no stage can follow it; put it last")
        if self.k is not None and not hasattr(self.stages[-1], "k"):
            raise InputError(f"chain: its last stage, {self.stages[-1].name}, takes no k; end with one that does")

    def check(self, data: Dataset, context: Context) -> None:
        first, *later = self._sized_stages(data)
        first.check(data, context)
        for stage in later:
            with contextlib.suppress(TooManySubsets):  # That depends on how many columns are left by then.
                stage.check(data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        columns, reasons = np.arange(data.n_features), np.empty(data.n_features, object)
        scores: Floats | None = None
        choices: list[Choice] = []
        for number, stage in enumerate(self._sized_stages(data), 1):
            part = data.take_columns(columns) if choices else data
            inner = dataclasses.replace(context, seed=derive(context.seed, "stage", number)) if choices else context
            choices.append(choice := stage.choose(part, inner))
            reasons[columns] = [why if why == FORCED else f"stage {number}: {why}" for why in choice.reasons]
            if choice.scores is not None and scores is None:
                scores = np.full(data.n_features, np.nan)
                scores[columns] = choice.scores
            columns = columns[choice.columns]
            if choice.partial or len(columns) == 0:
                break
        return dataclasses.replace(
            choices[-1],
            columns=columns,
            reasons=reasons.tolist(),
            scores=scores,
            summary=" ".join(choice.summary for choice in choices),
            trace=next((choice.trace for choice in reversed(choices) if choice.trace is not None), None),
            curve=next((choice.curve for choice in reversed(choices) if choice.curve is not None), None),
        )

    def _sized_stages(self, data: Dataset) -> tuple[SelectionMethod, ...]:
        return self._stages_with(self.k if isinstance(self.k, int | None) else count_of(self.k, data.n_features))

    def _stages_with(self, k: Size | None) -> tuple[SelectionMethod, ...]:
        size: dict[str, Any] = {"k": k}
        return self.stages if k is None else (*self.stages[:-1], dataclasses.replace(self.stages[-1], **size))
