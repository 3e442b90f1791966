"""Making a Dataset of a Table: which column is what, and which are set aside."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from winnowlab.core.errors import InputError, counted, listing
from winnowlab.data.dataset import Bystander, Dataset, Target
from winnowlab.data.loading import aside
from winnowlab.data.loading.assemble import assemble
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.interpret import interpret, vector_as_table, without_missing_numbers
from winnowlab.data.loading.roles import ROLES, position_of, with_roles
from winnowlab.data.loading.targets import settle_target, target_column, target_of
from winnowlab.data.schema import NUMERIC, ColumnType, Schema
from winnowlab.files.options import ReadingOptions, as_names
from winnowlab.files.table import Table

CHOICES = (*ROLES, "task", "positive", "keep", "drop", "use")
DROPPED = "dropped"
NO_TARGET = Target("", ("",), 0)

_LIKELY_TARGETS = ("class", "target", "label", "y", "outcome", "result", "churn", "diagnosis")


class Layout:
    """What each column of a table is, after the user's choices and our guesses."""

    def __init__(self, table: Table, choices: Mapping[str, Any], options: ReadingOptions, source: Any = None) -> None:
        if not table.n_rows or not table.names:
            raise InputError(
                f"{table.source} has no {'rows' if table.names else 'columns'}; give a table with data in it"
            )
        self.table, self.choices, self.options = without_missing_numbers(table, options), choices, options
        self.named_roles = self._name_roles()
        self.reasons = {position: role for role, position in reversed(self.named_roles.items())}
        self.wanted = self._apply_lists()
        dropped = [position for position, reason in self.reasons.items() if reason == DROPPED]
        self.columns, self.decimal = interpret(self.table, options, dropped)
        self.notices = list(table.notices)
        if not options.encoding and not table.reading.get("encoding", "utf").startswith("utf"):
            self.notices.append(f"Read the text as {table.reading['encoding']}; --encoding gives another.")
        self._set_aside()
        if aside.FREE_TEXT not in self.reasons.values():
            for name in as_names(choices.get("keep")):
                position_of(name, table.names)
        self.roles = {role: self._role_column(role, position) for role, position in self.named_roles.items()}
        self.roles |= vector_roles(choices, table.n_rows, source, options)
        if table.weights is not None and "weights" not in self.roles:
            self.roles["weights"] = own_weights(table)

    def dataset(self, *, needs_target: bool = True) -> Dataset:
        table, roles, target = self.table, dict(self.roles), NO_TARGET
        if "target" in roles:
            roles["target"] = target_column(roles["target"], self.choices.get("task"))
            target = target_of(roles["target"])
        elif needs_target:
            raise self._no_target()
        features = np.arange(len(table.names))
        features = np.delete(features, list(self.reasons)) if self.reasons else features
        data = assemble(table, features, self.columns, target)
        texts = {
            self.columns[at].name: self.columns[at].texts()
            for at, why in self.reasons.items()
            if why == aside.FREE_TEXT
        }
        if needs_target and not data.n_features and not texts:
            others = listing(f"{table.names[at]} ({reason})" for at, reason in sorted(self.reasons.items()))
            raise InputError(f"{table.source} has no features, only {others}; check --delimiter, or give --use")
        counted_columns = [
            column for at, column in sorted(self.columns.items()) if self.reasons.get(at, "target") == "target"
        ]
        data = data.replace(
            texts=texts,
            rows_are_independent=isinstance(self.choices.get("groups"), str) and "groups" not in roles,
            bystanders=tuple(Bystander(table.names[at], at, reason) for at, reason in sorted(self.reasons.items())),
            notices=(*self.notices, *(column.notice for column in counted_columns if column.notice)),
        )
        data = with_roles(data, roles)
        data = settle_target(data, self.choices.get("positive")) if "target" in roles else data
        return data.replace(schema=self._schema(data.target))

    def column(self, position: int) -> Column:
        return self.columns.get(position) or Column.as_declared(self.table, position)

    def _name_roles(self) -> dict[str, int]:
        table, choices = self.table, self.choices
        names = {role: choices[role] for role in ROLES if isinstance(choices.get(role), str)}
        if names.get("groups") == "none" and "none" not in table.names:
            del names["groups"]
        positions = {
            role: position_of(name, table.names, "target" if role == "target" else "column")
            for role, name in names.items()
        }
        if table.target is not None and "target" not in choices:
            positions = {"target": table.target, **positions}
        for role, position in positions.items():
            if role != "target" and position == positions.get("target"):
                raise InputError(f"{table.names[position]!r} is both the target and the {role}; choose another column")
        return positions

    def _apply_lists(self) -> set[int]:
        """Mark the dropped columns, and give those that compete whatever they look like."""
        lists = {
            option: [position_of(name, self.table.names) for name in self._listed(option)]
            for option in ("drop", "keep", "use")
        }
        for option, positions in lists.items():
            for position in positions:
                reason = self.reasons.get(position)
                if reason == "target" or (reason == DROPPED and option != "drop"):
                    what = "the target" if reason == "target" else DROPPED
                    raise InputError(f"{self.table.names[position]!r} is {what}; take it out of --{option}")
                if option == "drop":
                    self.reasons.setdefault(position, DROPPED)
                else:
                    self.reasons.pop(position, None)
        return {*lists["keep"], *lists["use"]}

    def _listed(self, option: str) -> list[str]:
        """A kept name that is no column may be that of a word, which a step has yet to make one."""
        known = {"first", "last", *self.table.names} if option == "keep" and option in self.choices else None
        return [name for name in as_names(self.choices.get(option)) if known is None or name in known]

    def _set_aside(self) -> None:
        table, options = self.table, self.options
        typed = {position_of(name, table.names) for name in (*options.numeric, *options.nominal)}
        candidates = sorted((self.columns.keys() | aside.suspects(table)) - self.reasons.keys() - typed)
        found = {position: reason for position in candidates if (reason := self._examine(position))}
        if (key := table.reading.get("id", options.id)) is not None:
            position = position_of(key, table.names)
            if position not in self.reasons and position not in self.wanted:
                found[position] = aside.IDENTIFIER
        self.reasons |= found
        self.notices += aside.notices({table.names[position]: reason for position, reason in sorted(found.items())})
        if "groups" not in self.choices:
            self._group_by_identifier([position for position, reason in found.items() if reason == aside.IDENTIFIER])

    def _examine(self, position: int) -> str | None:
        """Why to set a column aside, if at all. Codes, and texts that are to compete, become labels here."""
        column = self.column(position)
        is_mixed_id = column.doubt and column.type.kind == "numeric" and aside.is_named_as_id(column)
        if is_mixed_id or (position in self.wanted and column.type.kind == "text"):
            column = self.columns[position] = self._as_labels(position)
        if position in self.wanted:
            return None
        reason = aside.reason_to_set_aside(column)
        if not reason and aside.is_code(column):
            notice = f"Read the numbers of {column.name!r} as labels; --numeric undoes that."
            self.columns[position] = column.as_nominal().replace(notice=notice)
        return reason

    def _group_by_identifier(self, identifiers: list[int]) -> None:
        columns = {position: self.column(position) for position in identifiers}
        position = aside.likeliest_groups(columns)
        if position is None:
            return
        name, count = columns[position].name, counted(len(np.unique(columns[position].identities)), "group")
        # Folds in time or of the user's making already say which rows a model may have seen.
        if self.choices.keys() & {"folds", "time"}:
            self.notices.append(f"{name!r} repeats and may be on both sides of a split; --groups keeps it together.")
        else:
            self.named_roles["groups"] = position
            self.notices.append(
                f"{name!r} repeats, so folds keep each of its {count} together; --groups none undoes that."
            )

    def _role_column(self, role: str, position: int) -> Column:
        column = self.column(position)
        is_labels = (role in ("groups", "folds") and column.doubt) or (role == "target" and column.type.kind == "text")
        return self._as_labels(position) if is_labels else column

    def _as_labels(self, position: int) -> Column:
        options = dataclasses.replace(self.options, nominal=[self.table.names[position]], numeric=(), text=())
        return interpret(self.table, options, self.table.kinds.keys() - {position})[0][position]

    def _no_target(self) -> InputError:
        names = self.table.names
        if self.table.bare and not self.table.named:
            return InputError("an array has no target of its own; give target=, with a class or a number for each row")
        ends = [*range(len(names) - 1, max(len(names) - 50, -1), -1), *range(min(50, len(names))), *self.columns]
        counts = {at: len(np.unique(self.column(at).known)) for at in ends[:300] if at not in self.reasons}
        likely = [at for at, count in counts.items() if 2 <= count <= 10 or names[at].lower() in _LIKELY_TARGETS]
        likely.sort(key=lambda at: (names[at].lower() not in _LIKELY_TARGETS, counts[at]))
        hint = f"likely: {listing([names[at] for at in likely], 6)}" if likely else f"the columns are {listing(names)}"
        option = "--target" if self.table.reading else "target="  # Only Python has tables that come from no file.
        return InputError(f"{self.table.source} does not say which column is the target; give {option} ({hint})")

    def _schema(self, target: Target) -> Schema:
        names, types = self.table.names, {}
        for position, column in sorted(self.columns.items()):
            kind, reason = column.type.kind, self.reasons.get(position)
            if column.type != NUMERIC:
                kind = "nominal" if kind == "text" and reason != aside.FREE_TEXT else kind
                types[column.name] = ColumnType(kind, () if reason else column.type.labels, column.type.notation)
        given = {name: str(value) if name == "labels" else value for name, value in self.options.given().items()}
        return Schema(
            names,
            types,
            aside={names[position]: reason for position, reason in sorted(self.reasons.items())},
            roles={role: names[position] for role, position in self.named_roles.items()},
            target=target,
            named=self.table.named,
            sparse=self.table.sparse,
            reading={**given, **self.table.reading, **({"decimal": self.decimal} if self.decimal else {})},
            given=tuple(given),
        )


def vector_roles(choices: Mapping[str, Any], n_rows: int, source: Any, options: ReadingOptions) -> dict[str, Column]:
    """The roles that are given as vectors."""
    own_options = ReadingOptions(
        exact_labels=options.exact_labels, date_format=options.date_format, missing=options.missing
    )
    roles = {}
    for role in ROLES:
        if role in choices and not isinstance(choices[role], str):
            table = vector_as_table(choices[role], role, n_rows, source)
            columns, _ = interpret(table, own_options)
            column = columns.get(0) or Column.as_declared(table, 0)
            if column.doubt and role in ("groups", "folds"):
                column = interpret(table, dataclasses.replace(own_options, nominal=table.names))[0][0]
            roles[role] = column
    return roles


def own_weights(table: Table) -> Column:
    """The weights that a file holds beside its columns."""
    assert table.weights is not None
    return Column(table.replace(names=("weight",)), 0, NUMERIC, table.weights)
