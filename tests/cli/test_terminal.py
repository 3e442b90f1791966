import io
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT
from winnowlab.cli.app import make_app, run

COMMANDS = [name for name in make_app() if not name.startswith("-")]
CHURN = shlex.quote(str(ROOT / "examples" / "churn.csv"))
QUICK = "--target left --learner naive_bayes --folds 2 --repeats 1"
LINES = [
    "--help",
    *(f"{command} --help" for command in COMMANDS),
    "methods",
    "methods genetic",
    "study",
    f"inspect {CHURN} --target left",
    f"rank {CHURN} --target left -m fisher -m welch_t -m symmetrical_uncertainty -m chi_squared -m gini -m kendall",
    f"select {CHURN} {QUICK} -m fisher -k 2 --details",
    f"diagnose {CHURN} {QUICK} -m fisher",
    f"compare {CHURN} {QUICK} -m all -m 'chain(top(fisher, k=5), top(symmetrical_uncertainty(missing=skip), k=2))'",
]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.replace(CHURN, "churn.csv")[:24])
def test_output_in_a_pipe_is_plain_and_fits_80_columns(line, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert run(shlex.split(line)) == 0
    printed = "".join(capsys.readouterr())
    assert "\x1b" not in printed
    assert 0 < max(map(len, printed.splitlines())) <= 80


@pytest.mark.parametrize("line", ["select --help", "methods rankers"])
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_has_styles_unless_no_color_is_set(line, no_color, monkeypatch):
    monkeypatch.setattr(os, "environ", {"TERM": "xterm", "NO_COLOR": no_color})
    monkeypatch.setattr(sys, "stdout", Terminal())
    assert run(line.split()) == 0
    assert ("\x1b" in sys.stdout.getvalue()) == (not no_color)


def test_a_pipe_that_is_not_unicode_gets_escapes(tmp_path):
    (tmp_path / "sizes.csv").write_text("größe,体重\n1.5,2\n2.5,4\n", encoding="utf-8")
    command = [sys.executable, "-m", "winnowlab", "inspect", "sizes.csv"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "größe" in printed.decode("cp1252")
    assert rb"\u4f53\u91cd" in printed


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_that_parses(command, capsys):
    run([command, "--help"])
    examples = re.findall(rf"^  winnowlab ({command} .*)$", capsys.readouterr().out, re.MULTILINE)
    assert examples
    for example in examples:
        assert make_app().parse_args(shlex.split(example), exit_on_error=False)[0].__name__ == command


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="it needs bash")
def test_bash_completes_commands_options_files_and_methods(tmp_path):
    assert run(["--install-completion", "--shell", "bash", "--output", str(tmp_path / "completion")]) == 0
    (tmp_path / "churn.csv").touch()
    offers = {"sel": "select", "select --tar": "--target", "select ch": "churn.csv", "rank x -m gai": "gain_ratio"}
    script = f"""
        winnowlab() {{ {shlex.quote(sys.executable)} -m winnowlab "$@"; }}
        source ./completion
        for typed in "$@"; do
            COMP_LINE="winnowlab $typed"; COMP_POINT=${{#COMP_LINE}}
            COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _winnowlab; echo "${{COMPREPLY[@]}}"
        done
    """
    offered = subprocess.check_output(["bash", "-c", script, "bash", *offers], cwd=tmp_path, text=True)
    assert offered.splitlines() == list(offers.values())
