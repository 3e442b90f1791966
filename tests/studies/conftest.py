import pytest

from winnowlab.api.comparison import Comparison


@pytest.fixture
def without_reports(monkeypatch):
    """Drawing takes far longer than these small studies do, and tests/reports covers it."""
    monkeypatch.setattr(Comparison, "report", lambda *_: None)
