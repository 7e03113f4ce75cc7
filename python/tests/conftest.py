import csv

import pytest

from cluster import NEWS, Cluster
from melisma import Producer


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")).running() as running:
        yield running


@pytest.fixture(scope="session")
def demo(cluster):
    """One pass over the demo's data, and packed songs: a plain load, and then more epochs."""
    cluster.melisma("produce", "news", *NEWS, "--wait")
    cluster.melisma("produce", "packed", "songs.csv", "--wait")
    for pipeline, file in (("songs", "songs.csv"), ("tunes", "tunes.jsonl")):
        cluster.melisma("produce", pipeline, file, "--wait")
        cluster.melisma("produce", pipeline, file, "--epochs", "1..2")
    return cluster


@pytest.fixture(scope="session")
def steps(cluster):
    """Two epochs of a dozen or so batches, most of them from one of the four input partitions."""
    with (cluster.folder / "songs.csv").open(encoding="utf-8") as file:
        songs = [row["Lyrics"].split() for row in csv.DictReader(file)]
    with Producer.from_config(cluster.settings, "steps") as producer:
        for epoch in range(2):
            for number, words in enumerate((38, 8, 5)):
                producer.send_lyrics(" ".join(songs[number][:words]), id=f"song {number}", split="train", epoch=epoch)
            producer.flush(epoch=epoch)
    return cluster
