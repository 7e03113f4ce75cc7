"""The ids of a music pipeline with a vocabulary in NMT's format."""

import itertools
import json

from melisma._errors import SettingsError
from melisma._settings import Settings

_FEATURES = ("type", "beat", "chord", "tempo", "instrument", "pitch", "duration", "velocity")


class MusicCodec:
    """Names and ids, one for one. `first_feature` is neither applied nor undone."""

    def __init__(self, settings: Settings) -> None:
        file = json.loads(settings.path("vocabulary").read_bytes()) if settings.has("vocabulary") else {}
        if "type" not in file and "0" not in file:
            raise SettingsError(f"{settings.pipeline} has no vocabulary in NMT's format. For MidiTok's, use MidiTok.")
        tables = {feature: file[feature] for feature in _FEATURES if feature in file} or {"token": file}
        self._names = {column: [str(table[str(id)]) for id in range(len(table))] for column, table in tables.items()}

    def encode(self, text: str) -> list[int]:
        names = text.replace("|", " ").split()
        self._require_whole_rows(len(names))
        ids = []
        for name, (column, table) in zip(names, itertools.cycle(self._names.items())):
            if name not in table:
                raise ValueError(f"The {column} column has no '{name}'. Its names look like '{table[-1]}'.")
            ids.append(table.index(name))
        return ids

    def decode(self, ids: list[int]) -> str:
        self._require_whole_rows(len(ids))
        names = []
        for id, (column, table) in zip(ids, itertools.cycle(self._names.items())):
            if not 0 <= id < len(table):
                raise ValueError(f"The {column} column has no id {id}, only 0 to {len(table) - 1}.")
            names.append(table[id])
        width = len(self._names)
        steps = (" ".join(names[at : at + width]) for at in range(0, len(names), width))
        return (" " if width == 1 else " | ").join(steps)

    def _require_whole_rows(self, count: int) -> None:
        if count % len(self._names):
            raise ValueError(f"{count} tokens are not whole rows of {', '.join(self._names)}. An empty column is 0.")
