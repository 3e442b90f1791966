"""A second interpreter that makes calls for this one. A pool's workers may not start one through `multiprocessing`."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

Result = TypeVar("Result")


class Deputy:
    """It starts at the first call, and ends when its input is closed."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, work: Callable[[], Result]) -> Result:
        import cloudpickle

        request = cloudpickle.dumps(work)
        with self._turn:
            process, self._process = self._process or _started(), None
            assert process.stdin is not None
            assert process.stdout is not None
            try:
                pickle.dump((Path.cwd(), request), process.stdin)
                process.stdin.flush()
                reply = pickle.load(process.stdout)
            except BaseException:
                process.kill()  # Or the next call would get this one's reply.
                raise
            self._process = process
        result, error = pickle.loads(reply)
        if error is not None:
            raise error
        return cast(Result, result)


def _started() -> "subprocess.Popen[bytes]":
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def _serve() -> None:
    import cloudpickle

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdin, sys.stdout = Path(os.devnull).open(encoding="utf-8"), sys.stderr  # noqa: SIM115
    while requests.peek(1):  # type: ignore[union-attr]
        folder, request = pickle.load(requests)
        try:
            os.chdir(folder)
            reply = cloudpickle.dumps((pickle.loads(request)(), None))
        except Exception as error:
            reply = cloudpickle.dumps((None, error))
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
