"""Fast, leak-free feature selection.

The public names are listed in ``__init__.pyi`` and load on first use, so importing is instant.
"""

import lazy_loader

from winnowlab.core import forks  # noqa: F401, as it must hear of a fork that precedes all work

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
