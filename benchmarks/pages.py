"""The benchmarks write their figures into the docs, between marks."""

import re

from benchmarks.harness import ROOT


def rewrite(page: str, mark: str, text: str) -> None:
    path = ROOT / "docs" / page
    between = re.compile(rf"(?<=<!-- {mark} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    path.write_text(between.sub(lambda _: text + "\n", path.read_text(encoding="utf-8")), encoding="utf-8")
