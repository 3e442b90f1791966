"""What a selection is without its rows: all that it takes to give new data the same columns."""

import dataclasses
import os
from collections.abc import Iterable, Sequence, Set
from typing import Any, Self, Unpack

from winnowlab.api import native, saved
from winnowlab.api.changes import Changes
from winnowlab.api.written import Written, passed_columns
from winnowlab.core.errors import counted, listing
from winnowlab.core.forks import needs_polars
from winnowlab.core.method import Method
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.like import load_like_with_table
from winnowlab.data.loading.load import LoadOptions
from winnowlab.data.loading.reload import schema_of
from winnowlab.data.schema import Schema
from winnowlab.files.atomic import PathLike, write_text
from winnowlab.files.table import Table
from winnowlab.files.write import check_table_output, write_table
from winnowlab.selectors.pipeline import FittedPipeline
from winnowlab.steps.add_noise import AddNoise
from winnowlab.steps.base import Step, Transform


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Recipe:
    """A selection that can be saved, and applied to new data. `wl.load` gives one."""

    method: str
    steps: tuple[str, ...]
    seed: int
    names: tuple[str, ...]  # the columns that come out
    needs: tuple[str, ...]  # the columns that new data must have
    chosen: tuple[str, ...]  # after the steps; `names`, unless a projection makes those out of these
    transforms: tuple[Transform, ...]
    projection: Transform | None
    schema: Schema
    notices: tuple[str, ...] = ()  # what is not replayed
    origins: tuple[str, ...] = ()  # the files that it came from, which it never overwrites; not saved

    @classmethod
    def of(cls, data: Dataset, fitted: FittedPipeline, method: Method, steps: Sequence[Step], seed: int) -> Self:
        """`data` is what the pipeline was fitted on, and `steps` include those that ran once before it."""
        projection, chosen, notices = fitted.choice.projection, fitted.names, []
        schema = data.schema or schema_of(data)
        known = set(schema.names)
        if not any(isinstance(step, AddNoise) for step in steps) and not known.issuperset(data.names):
            schema = schema_of(data)  # The columns have been renamed since they were read.
            known = set(schema.names)
        made = _narrowed(fitted.transforms, set(chosen))[1] - known
        if made and projection is None:
            chosen = tuple([name for name in chosen if name not in made])
            notices.append(f"The output leaves out {listing(sorted(made))}, which add_noise made up.")
        if changing_rows := [step.name for step in steps if step.runs_once or step.name in ("balance", "sample")]:
            notices.append(
                f"Every row is kept as it came: only `prepare` writes the result of {listing(changing_rows)}."
            )
        transforms, needed = _narrowed(fitted.transforms, set(chosen))
        needs = tuple([name for name in (*data.names, *data.texts) if name in needed])
        names = fitted.output_names if projection else chosen
        return cls(
            method=repr(method),
            steps=tuple(map(repr, steps)),
            seed=seed,
            names=names,
            needs=needs,
            chosen=chosen,
            transforms=transforms,
            projection=projection,
            schema=schema.narrowed(needs),
            notices=tuple(notices),
            origins=_origins(data.source),
        )

    @needs_polars
    def transform(self, data: Any, **options: Unpack[LoadOptions]) -> Any:
        """The columns for every row of `data`, in its own kind of object; a path gives a Polars frame."""
        table, before, after = self._run(data, options)
        if isinstance(data, Dataset):
            return self._as_dataset(data, after)
        if isinstance(data, str | os.PathLike):
            from winnowlab.api.output import OutputMaker

            return OutputMaker(table, self.schema, Changes.between(before, after), None).output(self.names).frame()
        if self.transforms or self.projection:
            return native.changed(data, table, Changes.between(before, after))
        positions = {name: position for position, name in enumerate(table.names)}
        return native.picked(data, [positions[name] for name in self.names])

    @needs_polars
    def write(self, data: Any, path: PathLike, passed: Sequence[str] = (), **options: Unpack[LoadOptions]) -> Written:
        """Write the `passed` columns, the selected ones, and the target if `data` has it, for every row."""
        from winnowlab.api.output import OutputMaker

        inputs = [*self.origins, getattr(data, "source", None) if isinstance(data, Table | Dataset) else data]
        check_table_output(path, [*inputs, options.get("labels")])
        table, before, after = self._run(data, options)
        target = self.schema.target.name
        has_target = target in table.names and target not in (*self.schema.features, *self.names)
        last = (target,) if has_target else ()
        names = (*passed_columns(passed, table.names, self.names, self.needs, last), *self.names, *last)
        changes = Changes.between(before, after)
        output = OutputMaker(table, self.schema, changes, target if has_target else None)
        # A Table is the one that the selection was made on, which has said how it was read.
        notices = [*self.notices, *(() if isinstance(data, Table) else after.notices), *changes.notices()]
        notices += write_table(output.output(names), path)
        return Written(os.fspath(path), table.n_rows, names, tuple(notices))

    def save(self, path: PathLike) -> None:
        """Write readable JSON, which `wl.load` and `winnowlab apply` take."""
        write_text(path, saved.dumps(vars(self)), self.origins)

    def __repr__(self) -> str:
        return f"<Recipe of {self.method}: {counted(len(self.names), 'column')}: {listing(map(repr, self.names))}>"

    def _run(self, data: Any, options: LoadOptions) -> tuple[Table, Dataset, Dataset]:
        """The source, and the needed columns before and after the steps."""
        if isinstance(data, Dataset) and {*data.names, *data.texts}.issuperset(self.needs):
            data = data.replace(schema=None)  # Its columns go by name, even if the names are made up.
        before, table = load_like_with_table(data, self.schema, self.needs, labelled=False, **options)
        return table, before, saved.replay(before, self.transforms, self.chosen, self.projection)

    def _as_dataset(self, data: Dataset, after: Dataset) -> Dataset:
        if not (self.transforms or self.projection) and set(data.names).issuperset(self.names):
            after = data.take_columns(data.positions(self.names)).replace(notices=())
        notices = (*data.notices, *after.notices)
        data = data.replace(cells=after.cells, names=after.names, labels=after.labels, texts={}, bystanders=())
        return data.replace(schema=schema_of(data), notices=notices)


def load(path: PathLike) -> Recipe:
    """Read a selection that `--save` or `Selection.save` wrote. Nothing in the file is run."""
    return Recipe(**saved.read(path), origins=_origins(path))


def _narrowed(transforms: Iterable[Transform], outputs: Set[str]) -> tuple[tuple[Transform, ...], Set[str]]:
    """Only as much of the transforms as makes these columns, and the columns that it starts from."""
    parts: list[Transform] = []
    for transform in reversed(list(transforms)):
        part, outputs = transform.narrowed(outputs)
        parts.insert(0, part)
    return tuple(parts), outputs


def _origins(source: PathLike) -> tuple[str, ...]:
    return (os.path.realpath(source),) if os.path.isfile(source) else ()  # noqa: PTH113, as a name may be too long
