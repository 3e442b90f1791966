"""The SQLite file that holds every finished task, so that a study goes on from where it stopped."""

import contextlib
import datetime
import json
import math
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from winnowlab.core.errors import InputError
from winnowlab.studies.digests import digest
from winnowlab.studies.tasks import Outcome, Result

FORMAT = 1
_APPLICATION = int.from_bytes(b"WNLB")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL, versions TEXT NOT NULL, study TEXT NOT NULL);
CREATE TABLE cells (
    id TEXT PRIMARY KEY, collection TEXT NOT NULL, data TEXT NOT NULL, data_digest TEXT NOT NULL,
    label TEXT NOT NULL, method TEXT NOT NULL, learner TEXT NOT NULL, optimistic INTEGER NOT NULL
);
CREATE TABLE subsets (id TEXT PRIMARY KEY, names TEXT NOT NULL);
CREATE TABLE tasks (
    split TEXT NOT NULL, cell TEXT NOT NULL REFERENCES cells, repeat INTEGER NOT NULL, fold INTEGER NOT NULL,
    run INTEGER NOT NULL REFERENCES runs, error TEXT, scores TEXT, subset TEXT REFERENCES subsets,
    candidates INTEGER, size INTEGER, select_seconds REAL, learn_seconds REAL, notices TEXT,
    classes INTEGER, probabilities BLOB, PRIMARY KEY (split, cell)
);
CREATE TABLE diagnoses (id TEXT PRIMARY KEY, findings TEXT NOT NULL);
COMMIT;
"""
_FREE_SPACE = "free some space and run again: the finished tasks are kept"
_NOT_A_STORE = "{path} is not a winnowlab store; move it away, or write to another folder"
_ERRORS = {
    sqlite3.SQLITE_BUSY: "{path} is in use by another run; wait for it to end, or write to another folder",
    sqlite3.SQLITE_FULL: f"the disk that holds {{path}} is full; {_FREE_SPACE}",
    sqlite3.SQLITE_IOERR: f"cannot write {{path}}, as its disk is full or failing; {_FREE_SPACE}",
    sqlite3.SQLITE_READONLY: "cannot write {path}, as it or its folder is read-only; write to another folder",
    sqlite3.SQLITE_CANTOPEN: "cannot open {path}; check that its folder can be written",
    sqlite3.SQLITE_NOTADB: _NOT_A_STORE,
    sqlite3.SQLITE_CORRUPT: "{path} is damaged; move it away, and run again",
}


class CellRow(NamedTuple):
    id: str
    collection: str
    data: str
    data_digest: str
    label: str
    method: str
    learner: str
    optimistic: bool


class Store:
    """It is locked while open. The lock is the operating system's, so it ends with the process however that ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.Lock()
        self._run: int | None = None
        with self._access():
            self._connection = sqlite3.connect(path, timeout=0, check_same_thread=False)
            try:
                self._open()
            except BaseException:
                self._connection.close()
                raise

    def _open(self) -> None:
        execute = self._connection.execute
        execute("PRAGMA locking_mode = EXCLUSIVE")
        application, version, n_tables = execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if n_tables and application != _APPLICATION:
            raise InputError(_NOT_A_STORE.format(path=self.path))
        if version > FORMAT:
            raise InputError(f"{self.path} has format {version}, and this winnowlab reads up to {FORMAT}; upgrade it")
        # With a write-ahead log, a commit survives a kill without waiting for the disk.
        execute("PRAGMA journal_mode = WAL")
        execute("PRAGMA synchronous = NORMAL")
        self._connection.executescript("BEGIN EXCLUSIVE; COMMIT;" if n_tables else _SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self._connection.close()

    def begin_run(self, versions: Mapping[str, str], study: Mapping[str, Any], cells: Iterable[CellRow]) -> None:
        started = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        with self._access(), self._connection as connection:
            run = (started, json.dumps(versions), json.dumps(study, default=str))
            self._run = connection.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?)", run).lastrowid
            connection.executemany("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?)", cells)

    def data_digests(self, collection: str, data: str) -> set[str]:
        """What a data set of this name has held in the runs so far."""
        return self._column("SELECT data_digest FROM cells WHERE collection = ? AND data = ?", collection, data)

    def versions(self) -> set[str]:
        """The versions of winnowlab that the tasks come from."""
        found = self._column("SELECT versions FROM runs WHERE id IN (SELECT run FROM tasks)")
        return {json.loads(versions)["winnowlab"] for versions in found}

    def finished_cells(self, split: str) -> set[str]:
        """A task that failed is not finished, and is tried again."""
        return self._column("SELECT cell FROM tasks WHERE split = ? AND error IS NULL", split)

    def save(self, outcome: Outcome) -> None:
        task, result = outcome
        with self._access(), self._connection as connection:
            if isinstance(result, str):
                columns = "split, cell, repeat, fold, run, error"
                failed = (*task, self._run, result)
                connection.execute(f"REPLACE INTO tasks ({columns}) VALUES (?, ?, ?, ?, ?, ?)", failed)
                return
            subset = digest(result.subset)
            connection.execute("INSERT OR IGNORE INTO subsets VALUES (?, ?)", (subset, json.dumps(result.subset)))
            scores = json.dumps({name: None if math.isnan(score) else score for name, score in result.scores.items()})
            counts = (result.n_candidates, result.size, result.select_seconds, result.learn_seconds)
            packed = zlib.compress(result.probabilities.astype("<f8").tobytes(), 1)
            rest = (json.dumps(result.notices), result.probabilities.shape[1], packed)
            row = (*task, self._run, None, scores, subset, *counts, *rest)
            connection.execute(f"REPLACE INTO tasks VALUES ({', '.join('?' * len(row))})", row)

    def result(self, split: str, cell: str) -> Result | str:
        """A task's result, or its error."""
        query = """SELECT error, scores, names, candidates, size, select_seconds, learn_seconds, notices, classes,
            probabilities FROM tasks LEFT JOIN subsets ON subset = subsets.id WHERE split = ? AND cell = ?"""
        with self._access():
            row = self._connection.execute(query, (split, cell)).fetchone()
        if row is None:
            raise InputError(f"{self.path} lacks some of this study's tasks; run the study again")
        error, scores, names, n_candidates, size, select_seconds, learn_seconds, notices, n_classes, packed = row
        if error is not None:
            return str(error)
        return Result(
            {name: math.nan if score is None else score for name, score in json.loads(scores).items()},
            tuple(json.loads(names)),
            n_candidates,
            size,
            select_seconds,
            learn_seconds,
            tuple(json.loads(notices)),
            np.frombuffer(zlib.decompress(packed), "<f8").astype(np.float64).reshape(-1, n_classes),
        )

    def diagnosis(self, key: str) -> str | None:
        return next(iter(self._column("SELECT findings FROM diagnoses WHERE id = ?", key)), None)

    def save_diagnosis(self, key: str, findings: str) -> None:
        with self._access(), self._connection as connection:
            connection.execute("REPLACE INTO diagnoses VALUES (?, ?)", (key, findings))

    def _column(self, query: str, *values: str) -> set[str]:
        with self._access():
            return {value for (value,) in self._connection.execute(query, values)}

    @contextlib.contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except sqlite3.DatabaseError as error:
            # An extended code keeps its primary code in the low byte.
            message = _ERRORS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if message is None:
                raise
            raise InputError(message.format(path=self.path)) from error
