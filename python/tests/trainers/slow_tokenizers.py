"""`Vocabulary` with the oldest and the newest `tokenizers`, against the version that the other tests use.

pytest collects this file only by name, as bin/check-slow does.
"""

import json
import os
import subprocess
import sys

import pytest

from cluster import EXAMPLES, ROOT
from trainers.studio import LINES, TEXTS, like_gpt2, like_t5

SCRIPT = """
import json, sys, tokenizers
from melisma import Vocabulary

results, texts = [], json.load(sys.stdin)
for pipeline in "bert", "gpt2", "t5":
    for more in {}, {"encode": "sentence", "after_prefix": "space", "after_separator": "as_is"}:
        table = {"size": 9999, "pad_id": 0, "unknown_id": 0, "separator_id": 1, "start_ids": [], "end_ids": [], **more}
        vocabulary = Vocabulary.from_config("melisma.yaml", pipeline, manifest={"src_subwords": table})
        results += [[ids, vocabulary.decode(ids)] for ids in map(vocabulary.encode, texts)]
json.dump([tokenizers.__version__, results], sys.stdout)
"""


@pytest.mark.parametrize("version", ["0.20.0", "1.0.1"])
def test_another_version_gives_the_same_ids_and_text(tmp_path, version):
    files = {"bert": (EXAMPLES / "news.tokenizer.json").read_text("utf-8"), "gpt2": like_gpt2(), "t5": like_t5()}
    for name, text in files.items():
        (tmp_path / f"{name}.json").write_text(text, "utf-8")
    pipelines = {
        name: {"kind": "sentences", "docify": True, "subwords": {"tokenizer": f"{name}.json"}} for name in files
    }
    (tmp_path / "melisma.yaml").write_text(json.dumps({"pipelines": pipelines}))
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target=other", f"tokenizers=={version}"]
    subprocess.run([sys.executable, *install], cwd=tmp_path, check=True)

    def run(*folders):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([*folders, str(ROOT / "python/src")])}
        texts = json.dumps([*TEXTS, *LINES, "a [CLS] <|endoftext|>"]).encode()
        return json.loads(
            subprocess.check_output([sys.executable, "-c", SCRIPT], input=texts, cwd=tmp_path, env=environment)
        )

    assert run("other") == [version, run()[1]]
