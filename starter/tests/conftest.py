import json

import pytest
from fastapi.testclient import TestClient
from langchain.tools import BaseTool

from assistant import identity
from assistant.web import app


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Give each test its own data folder, and keep it away from real models and databases."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ASSISTANT_MODEL", raising=False)
    monkeypatch.delenv("ASSISTANT_POSTGRES_URL", raising=False)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def broken_tools(monkeypatch):
    async def fail(*args, **options):
        raise RuntimeError("secret")

    monkeypatch.setattr(BaseTool, "arun", fail)


@pytest.fixture
def client():
    with TestClient(app) as client:
        yield client


@pytest.fixture
def headers(client):
    """The HTTP headers that sign in each development user."""
    tokens = json.loads(identity.TOKENS.read_bytes())
    return {name: {"Authorization": f"Bearer {token}"} for name, token in tokens.items()}
