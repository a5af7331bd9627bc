"""Loads a pretrained model from Hugging Face, or from a folder. It needs the perception extra."""

from importlib.util import find_spec
from typing import Any

from spine_lab.engine.errors import HostError, InputError


def has_extra() -> bool:
    """Return whether PyTorch and Transformers are installed."""
    return all(map(find_spec, ("torch", "transformers")))


def device() -> str:
    """Return where models run: `cuda` if PyTorch finds a GPU, and else `cpu`."""
    if not has_extra():
        raise HostError(
            "this needs PyTorch and Transformers; run: pip install 'spine-lab[perception]'"
        )
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def load_pretrained(name: str, auto_class: str) -> tuple[Any, Any]:
    """Return a processor and its model. The hub is asked only for one that is not on disk yet.

    Code that comes with a model is never run.
    """
    where = device()
    import transformers

    def load(**options: bool) -> tuple[Any, Any]:
        options["trust_remote_code"] = False
        model = getattr(transformers, auto_class).from_pretrained(name, **options)
        return transformers.AutoProcessor.from_pretrained(name, **options), model.to(where).eval()

    transformers.logging.disable_progress_bar()
    try:
        return load(local_files_only=True)  # A robot in the field would wait for the hub in vain.
    except (OSError, ValueError):
        transformers.logging.enable_progress_bar()
    try:
        return load()
    except (OSError, ValueError, ImportError) as error:
        reason = str(error).strip().partition("\n")[0][:300]
        raise InputError(f"cannot load the model {name!r}: {reason}") from None
