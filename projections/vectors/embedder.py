"""Sentence embeddings from an ONNX model, on one core."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for numpy, whose threads spin on a busy machine

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from memlog.projections.vectors.models import WEIGHTS, model_file

Vector = NDArray[np.float32]

_MAX_TOKENS = 256


class Embedder:
    def __init__(self, model: str) -> None:
        self.model = model
        self._tokenizer = Tokenizer.from_file(str(model_file(model, "tokenizer.json"))).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(model_file(model, *WEIGHTS)), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [needed.name for needed in self._session.get_inputs()]

    def embed(self, text: str) -> Vector:
        """One text at a time, which needs no padding and is the fastest on one thread."""
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS))
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        states = self._session.run(
            None, {name: np.array([given[name]], np.int64) for name in self._inputs}
        )[0]
        mean: Vector = states[0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).astype(np.float32)
