"""Serve the assistant: `uv run python -m assistant`."""

import argparse
import asyncio

import uvicorn
from dotenv import load_dotenv

from assistant.identity import TOKENS
from assistant.web import app, lifespan

# A page runs only our own scripts, and no other site can show it in a frame.
HEADERS = [("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")]


async def prepare() -> None:
    """Create the tables and tokens before the workers start, so that they do not race."""
    async with lifespan(app):
        print(f"To sign in, copy a token from {TOKENS.resolve()}", flush=True)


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
    uvicorn.run("assistant.web:app", loop="asyncio:SelectorEventLoop", headers=HEADERS, **options)
