"""Finding a model's files: in a folder, in the Hugging Face cache, or else on the hub."""

import os
from pathlib import Path

from memlog.errors import MemlogError
from memlog.text import one_line

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class ModelUnavailable(MemlogError):
    def __init__(self, model: str, cause: str) -> None:
        super().__init__(
            f"The model {model} is not available ({cause}), so only keyword search works. "
            "Check the network and EMBEDDING_MODEL, then run `memlog catch-up`."
        )
        self.cause = cause


def model_file(model: str, *names: str) -> Path:
    """The first of `names` that the model has. The hub is asked only if none is on this machine."""
    if found := _local_file(model, names):
        return found
    cause = f"it has no {names[0]}"
    for name in () if Path(model).expanduser().is_absolute() else names:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(model, name))
        except Exception as error:  # the hub's client raises those of three libraries
            cause = one_line(str(error), 160)
    raise ModelUnavailable(model, cause)


def is_at_hand(model: str) -> bool:
    return bool(_local_file(model, ("tokenizer.json",)) and _local_file(model, WEIGHTS))


def _cached(model: str, name: str) -> object:
    from huggingface_hub import try_to_load_from_cache  # slow to import

    return try_to_load_from_cache(model, name)


def _local_file(model: str, names: tuple[str, ...]) -> Path | None:
    folder = Path(model).expanduser()
    for name in names:
        path = folder / name if folder.is_absolute() else _cached(model, name)
        if isinstance(path, str | Path) and os.path.isfile(path):
            return Path(path)
    return None
