"""The calls of onnxruntime that the embedding model needs. The build puts its files here."""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import javascript
import numpy as np

SessionOptions = SimpleNamespace


class InferenceSession:
    def __init__(self, model: Path, _options: Any, providers: list[str]) -> None:
        engine = Path(__file__).with_name("engine.wasm")
        self._run = javascript.open_session(str(engine), str(model))

    def run(self, _outputs: None, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        rows = {name: row.tolist() for name, [row] in inputs.items()}
        values, shape = self._run(json.dumps(rows), "last_hidden_state")
        return [np.frombuffer(values.to_bytes(), np.float32).reshape(list(shape))]
