"""Serve the assistant: `uv run python -m assistant`."""

import argparse
import asyncio

import uvicorn
from dotenv import load_dotenv

from assistant.agent import choose_model
from assistant.conversations import open_conversations
from assistant.database import Database
from assistant.identity import TOKENS, create_development_tokens

# A page runs only our own scripts, and no other site can show it in a frame.
HEADERS = [("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")]


async def prepare() -> None:
    """Create the tables before the workers start, so that they do not all try at once."""
    async with open_conversations(choose_model(), Database()):
        create_development_tokens()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--workers", type=int, default=1)
    options = vars(parser.parse_args())
    load_dotenv(".env", encoding="utf-8-sig")
    # On Windows, psycopg does not work with the default event loop.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(prepare())
    print(f"To sign in, copy a token from {TOKENS.resolve()}", flush=True)
    uvicorn.run("assistant.web:app", loop="asyncio:SelectorEventLoop", headers=HEADERS, **options)
