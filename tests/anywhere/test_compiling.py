import subprocess
import sys

from tests.anywhere import second_run
from tests.support import ROOT


def test_a_second_run_compiles_nothing_whatever_the_types():
    second_run.run_everything(*second_run.plain_table())
    done = subprocess.run([sys.executable, "-m", second_run.__name__], cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("", 0), done.stderr
