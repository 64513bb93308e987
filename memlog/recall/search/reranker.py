"""The beta channel's cross-encoder, which reads the query and a passage together.

It is a small BERT, run in numpy from the weights that its authors publish. Only the vector
process imports this.
"""

import json
import math
import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cache
from threading import Thread

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from memlog import problems
from memlog.home import Home
from memlog.projections.vectors.models import model_file

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_MAX_TOKENS = 128  # of the query, and of the passage
_FAILED = (
    "Beta's reranker did not load, so search ranks as on stable. Check the network, then run "
    f"`memlog worker stop` to try again. The model is {MODEL}, and the cause: {{}}"
)

Matrix = NDArray[np.float32]


def scores(home: Home, query: str, passages: Sequence[str], seconds: float) -> list[float]:
    """Higher is more relevant. None at all if the model isn't ready, or time runs out."""
    deadline = time.monotonic() + seconds
    has_failed = _loading(home).done() and not _loading(home).result()
    if has_failed and problems.RERANKER not in problems.current(home):  # beta was chosen anew
        _loading.cache_clear()
    try:
        model = _loading(home).result(seconds / 2)
    except TimeoutError:
        return []
    found = []
    for passage in passages:
        if model is None or time.monotonic() > deadline:
            return []
        found.append(model.score(query, passage))
    return found


@cache
def _loading(home: Home) -> "Future[CrossEncoder | None]":
    """Once for each process, and in the background, since it may take a download."""
    loading: Future[CrossEncoder | None] = Future()

    def load() -> None:
        try:
            model = CrossEncoder(MODEL)
        except Exception as error:  # whatever is wrong with it, the stable ranking stands
            problems.report(home, problems.RERANKER, _FAILED.format(getattr(error, "cause", error)))
            loading.set_result(None)
        else:
            problems.clear(home, problems.RERANKER)
            loading.set_result(model)

    Thread(target=load, daemon=True).start()
    return loading


class CrossEncoder:
    def __init__(self, model: str) -> None:
        config = json.loads(model_file(model, "config.json").read_bytes())
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._tokenizer = Tokenizer.from_file(str(model_file(model, "tokenizer.json"))).compile()
        weights = load_file(model_file(model, "model.safetensors"))
        self._weights: dict[str, Matrix] = {
            name.removeprefix("bert."): tensor for name, tensor in weights.items()
        }

    def score(self, query: str, passage: str) -> float:
        first, second = (
            self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids
            for text in (query, passage)
        )
        ids = [*first, *second[1:]]  # [CLS] query [SEP] passage [SEP]
        sides = [int(position >= len(first)) for position in range(len(ids))]
        states = self._normalized(
            "embeddings",
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.token_type_embeddings.weight"][sides]
            + self._weights["embeddings.position_embeddings.weight"][: len(ids)],
        )
        for number in range(self._layers):
            states = self._layer(f"encoder.layer.{number}", states)
        pooled = np.tanh(self._linear("pooler.dense", states[0]))
        return float(self._linear("classifier", pooled)[0])

    def _layer(self, name: str, states: Matrix) -> Matrix:
        attended = self._attention(f"{name}.attention.self", states)
        states = self._added(f"{name}.attention.output", attended, states)
        inner = _gelu(self._linear(f"{name}.intermediate.dense", states))
        return self._added(f"{name}.output", inner, states)

    def _attention(self, name: str, states: Matrix) -> Matrix:
        query, key, value = (
            self._linear(f"{name}.{part}", states)
            .reshape(len(states), self._heads, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        affinity = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
        shares = np.exp(affinity - affinity.max(-1, keepdims=True))
        mixed: Matrix = shares @ value / shares.sum(-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _added(self, name: str, change: Matrix, states: Matrix) -> Matrix:
        return self._normalized(name, self._linear(f"{name}.dense", change) + states)

    def _linear(self, name: str, x: Matrix) -> Matrix:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalized(self, name: str, x: Matrix) -> Matrix:
        unit: Matrix = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return (
            unit * self._weights[f"{name}.LayerNorm.weight"]
            + self._weights[f"{name}.LayerNorm.bias"]
        )


def _gelu(x: Matrix) -> Matrix:
    """The usual approximation, since numpy has no erf."""
    curve: Matrix = 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return curve
