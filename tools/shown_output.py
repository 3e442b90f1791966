"""Fills the `console` blocks of the README and the tutorial with real output, and draws the README's figure."""

import contextlib
import io
import re
import shlex
from pathlib import Path

import winnowlab as wl
from winnowlab.cli.app import run

ROOT = Path(__file__).resolve().parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs" / "tutorial.md")

_BLOCK = re.compile(r"(?<=```console\n)\$ (.*?)\n.*?(?=```)", re.DOTALL)


def transcript(command: str) -> str:
    """A `winnowlab` command and all that it prints."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        status = run(shlex.split(command, comments=True)[1:])
    if status:
        raise RuntimeError(f"{command} failed: {printed.getvalue()}")
    return f"$ {command}\n{printed.getvalue()}"


if __name__ == "__main__":
    with contextlib.chdir(ROOT):
        for page in PAGES:
            filled = _BLOCK.sub(lambda block: transcript(block[1]), page.read_text(encoding="utf-8"))
            page.write_text(filled, encoding="utf-8", newline="\n")
        wl.select("examples/churn.csv", target="left", drop="exit_survey").plot("size", "docs/size.svg")
