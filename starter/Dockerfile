FROM python:3.13-slim
RUN pip install --no-cache-dir uv && useradd --create-home app
USER app
WORKDIR /home/app
# `uv run` writes uv.lock. Commit it, so that the image gets the versions that you tested.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-cache
COPY assistant assistant
RUN mkdir -m 700 data
VOLUME /home/app/data
CMD [".venv/bin/python", "-m", "assistant", "--host", "0.0.0.0"]
