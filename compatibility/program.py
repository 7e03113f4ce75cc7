"""A user's program, written against the first release. It runs in a folder of examples, with any version's client.

The arguments are a function's name and, as JSON, its arguments. Its result is printed as JSON.
"""

import csv
import functools
import itertools
import json
import sys
from pathlib import Path

# The client does without torch, which would take most of this program's time to import.
sys.modules["torch"] = None

import melisma  # noqa: E402

SETTINGS = "melisma.yaml"


def _halves(producer, pipeline):
    """An epoch's records, as calls that send them, in two parts. The first ends in the middle of every document."""
    if pipeline == "news":
        sides = [Path(f"news.{language}.txt").read_text("utf-8").strip().split("\n\n") for language in ("en", "nb")]
        first, second = [], []
        for number, (source, target) in enumerate(zip(*sides, strict=True)):
            for index, pair in enumerate(zip(source.splitlines(), target.splitlines(), strict=True)):
                send = functools.partial(producer.send_sentence, *pair, document=f"story {number}", index=index)
                (first if index < 3 else second).append(send)
        return first, second
    if pipeline == "songs":
        with Path("songs.csv").open(encoding="utf-8") as file:
            sends = [functools.partial(producer.send_lyrics, row["Lyrics"]) for row in csv.DictReader(file)]
    elif pipeline == "tunes":
        tunes = map(json.loads, Path("tunes.jsonl").read_text("utf-8").splitlines())
        sends = [functools.partial(producer.send_tune, tune["tokens"], id=tune["id"]) for tune in tunes]
    else:
        sends = [functools.partial(producer.send_tune, midi=f.read_bytes()) for f in sorted(Path("midi").iterdir())]
    return sends[: len(sends) // 2], sends[len(sends) // 2 :]


def send(pipelines, epoch, halves):
    """Sends those halves of the epoch. The second ends it with a flush."""
    for pipeline in pipelines:
        with melisma.Producer.from_config(SETTINGS, pipeline) as producer:
            for half in halves:
                for record in _halves(producer, pipeline)[half]:
                    record(epoch=epoch)
            if 1 in halves:
                producer.flush(epoch=epoch, documents=True, timeout=120)


def _rows(batch):
    """Less their padding, and so whichever rows share their batch."""
    for row in range(batch.rows):
        values = {"epoch": batch.epoch, "origin": batch.origins[batch["origin"][row]]}
        for name in batch.keys() - {"origin"}:
            length = batch.get(name.replace("alignment", "subwords") + "_length")
            values[name] = (batch[name][row] if length is None else batch[name][row, : length[row]]).tolist()
        yield json.dumps(values, sort_keys=True)


def read(requests):
    """The batches of each stream, as far as its `limit`, after its `state` if it has one."""
    answers = []
    for request in requests:
        state, limit = request.pop("state", None), request.pop("limit", None)
        stream = melisma.TensorStream.from_config(SETTINGS, **request, idle_timeout=120)
        if state:
            stream.load_state_dict(state)
        answers.append(
            [
                {
                    "batch": [batch.partition, batch.sequence, batch.epoch, batch.fingerprint, list(_rows(batch))],
                    "state": batch.state,
                }
                for batch in itertools.islice(stream, limit)
            ]
        )
    return answers


if __name__ == "__main__":
    result = {"send": send, "read": read}[sys.argv[1]](*json.loads(sys.argv[2]))
    json.dump({"client": melisma.__file__, "result": result}, sys.stdout)
