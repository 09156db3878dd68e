"""End-to-end tests drive the real binary: $SANDPROOF, or else build/sandproof."""
import pytest
from sandboxing import anyone, me, orphans, pen, public_binary, user  # noqa: F401 (fixtures)
from serving import STATELESS


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """Every test starts in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["", STATELESS])
def either_client(request, monkeypatch):
    monkeypatch.setenv("MCP_REVISION", request.param)
