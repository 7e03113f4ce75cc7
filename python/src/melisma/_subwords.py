"""A Hugging Face tokenizer, used as the application uses it."""

import json
from pathlib import Path
from typing import Any

from melisma._settings import Settings


class Subwords:
    """Adds, cuts and pads nothing, and text that spells a special token stays text."""

    def __init__(self, settings: Settings, section: tuple[str, ...], *, leading_space: bool = True) -> None:
        from tokenizers import Tokenizer

        definition = json.loads(_file(settings, section).read_bytes()) | dict.fromkeys(("truncation", "padding"))
        definition["model"].pop("dropout", None)
        if not leading_space:
            _drop_leading_space([definition.get("normalizer"), definition.get("pre_tokenizer")])
        tokenizer: Any = Tokenizer.from_str(json.dumps(definition))
        self._options = {"add_special_tokens": False}
        if hasattr(tokenizer, "compile"):
            # From tokenizers 1.0 on.
            tokenizer, self._options["encode_special_tokens"] = tokenizer.compile(), True
        else:
            tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, **self._options).ids)

    def decode(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False))


def require_known(ids: list[int], size: int) -> None:
    for id in ids:
        if not 0 <= id < size:
            raise ValueError(f"The id {id} is not in the vocabulary, whose ids run from 0 to {size - 1}.")


def _file(settings: Settings, section: tuple[str, ...]) -> Path:
    path = settings.path(*section, "tokenizer")
    if path.exists():
        return path / "tokenizer.json" if path.is_dir() else path
    from huggingface_hub import hf_hub_download

    name = settings.text(*section, "tokenizer") or ""
    if name.endswith(".json"):
        raise FileNotFoundError(path)
    return Path(hf_hub_download(name, "tokenizer.json", revision=settings.text(*section, "revision")))


def _drop_leading_space(steps: list[Any]) -> None:
    for step in filter(None, steps):
        if step["type"] == "ByteLevel":
            step["add_prefix_space"] = False
        elif step["type"] == "Metaspace":
            step.pop("add_prefix_space", None)
            step["prepend_scheme"] = "never"
        elif step["type"] == "Prepend":
            step["prepend"] = ""
        _drop_leading_space(step.get("normalizers", []) + step.get("pretokenizers", []))
