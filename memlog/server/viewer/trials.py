"""Whether a setting that is well formed can work. The form asks before it saves."""

import os
import shutil
from collections.abc import Callable
from threading import Thread

from memlog import problems
from memlog.errors import MemlogError
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.processes import VECTORS
from memlog.projections.vectors.models import WEIGHTS, is_at_hand
from memlog.recall.search import semantic
from memlog.settings import Settings

_PATIENCE = 30.0  # seconds


def _embedding_model(settings: Settings) -> None:
    if why := why_no_vectors():
        raise MemlogError(why)
    from huggingface_hub import file_exists  # slow to import

    model = settings.embedding_model
    is_folder = os.path.isabs(os.path.expanduser(model))
    try:
        if is_at_hand(model):
            return
        on_hub = not is_folder and file_exists(model, "tokenizer.json")
        if on_hub and any(file_exists(model, name) for name in WEIGHTS):
            return
    except ValueError:
        raise MemlogError("Give a repository as OWNER/NAME, or a folder's whole path.") from None
    except Exception:  # the hub's client raises those of three libraries
        raise MemlogError("Hugging Face doesn't give it. Check the name and the network.") from None
    where = "folder" if is_folder else "repository on Hugging Face"
    raise MemlogError(f"This is no {where} with tokenizer.json and an ONNX model.")


def _sync_url(settings: Settings) -> None:
    from memlog.exchange.sync.connection import connect

    with connect(settings.sync_url.get_secret_value()):
        pass


def _compressor(settings: Settings) -> None:
    given = (os.environ.get(name) for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"))
    if settings.compressor == "api" and not (settings.api_key or any(given)):
        raise MemlogError("This needs an API key. Give one below.")
    program = os.path.expanduser(settings.claude_path)
    if settings.compressor == "claude" and not shutil.which(program):
        raise MemlogError(f"There is no program {program}. Set CLAUDE_PATH in settings.json.")


def try_channel(home: Home, settings: Settings) -> None:
    """Once it is saved, and in the background. The vector process reports what doesn't load."""
    problems.clear(home, problems.RERANKER)
    if settings.channel == "beta":
        question = semantic.Rerank("", [], _PATIENCE)
        Thread(target=semantic.relevance, args=(home, question), daemon=True).start()


def why_no_beta(home: Home) -> str:
    current = problems.current(home)
    return why_no_vectors() or current.get(VECTORS) or current.get(problems.RERANKER, "")


TRIALS: dict[str, Callable[[Settings], None]] = {
    "EMBEDDING_MODEL": _embedding_model,
    "SYNC_URL": _sync_url,
    "COMPRESSOR": _compressor,
}
