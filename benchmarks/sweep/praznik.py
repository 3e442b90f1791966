"""R's praznik, which times itself on a data frame that is already built.

It cuts numbers into ten bins of equal width, which takes no sort, so on numeric columns it does less than we do.
"""

import signal
import subprocess
import tempfile

import numpy as np

from benchmarks.harness import PEERS, Timed, clock
from benchmarks.sweep.forked import ALARM, TIMER, CappedError
from benchmarks.sweep.peers import LABELS, NUMBERS, Peer, depth
from benchmarks.sweep.shapes import N_PLANTED, Table
from winnowlab.core.method import Takes

_SECONDS_TO_START = 2.0
_SCRIPT = """
given <- commandArgs(TRUE); n <- as.integer(given[3:5]); cells <- file(given[1], "rb")
read <- function(is_label) { x <- readBin(cells, "double", n[1]); if (is_label) factor(as.integer(x)) else x }
X <- list2DF(setNames(lapply(seq_len(n[2]), function(i) read(given[6] == "True")), paste0("c", seq_len(n[2]))))
y <- read(given[7] == "True"); run <- getExportedValue("praznik", given[2])
now <- function() if (given[8] == "process_time") as.numeric(sum(proc.time()[1:2])) else as.numeric(Sys.time())
start <- now()
best <- if (n[3] > 0) run(X, y, n[3], threads = 1)$selection else order(-run(X, y, threads = 1))
cat(now() - start, head(best, 100) - 1)
"""


def _run(function: str, count: int, t: Table) -> Timed:
    left = signal.setitimer(TIMER, 0)[0]
    with tempfile.NamedTemporaryFile() as cells:
        np.vstack([t.X.T, t.y]).astype(np.float64).tofile(cells.name)
        facts = (*t.X.shape, count, Takes.NOMINAL in t.traits, not t.numeric, clock.__name__)
        command = [PEERS / "praznik" / "bin" / "Rscript", "-e", _SCRIPT.strip().replace("\n", "; "), cells.name]
        ran = subprocess.run(
            [*command, function, *map(str, facts)],
            capture_output=True,
            text=True,
            preexec_fn=lambda: signal.setitimer(TIMER, left + _SECONDS_TO_START),
        )
    if ran.returncode:
        raise CappedError if ran.returncode == -ALARM else RuntimeError(ran.stderr)
    seconds, *best = ran.stdout.split()
    return Timed(float(seconds), [int(column) for column in best[:N_PLANTED]])


PRAZNIK = [
    *(
        Peer(method, "praznik", LABELS | NUMBERS, lambda t, method=method: _run(method.upper(), depth(t), t))
        for method in ("mrmr", "jmi", "jmim", "cmim")
    ),
    Peer("info_gain", "praznik", LABELS, lambda t: _run("miScores", 0, t), Takes.NOMINAL),
    Peer("gini", "praznik", LABELS, lambda t: _run("impScores", 0, t), Takes.NOMINAL),
]
