"""The README's commands and its training loop, taken from its text and run in a new user's folder."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from cluster import EXAMPLES, PATIENCE, ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
# DemoTest runs the first block.
_, OWN_DATA, INSTALL, HELM = re.findall(r"(?ms)^```sh\n(.*?)^```$", README)
(LOOP,) = re.findall(r"(?ms)^```python\n(.*?)^```$", README)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("bin/melisma", "helm"):
        (tmp_path / name).symlink_to(ROOT / name)
    return tmp_path


def shell(script, folder):
    """Runs it to its end, and then ends whatever it left in the background."""
    log = folder / "shell.log"
    environment = os.environ | {
        "MELISMA_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "PYTHON": sys.executable,
    }
    with log.open("w") as output:
        process = subprocess.Popen(
            ["bash", "-ec", f"trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT\n{script}"],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        process.wait(2 * PATIENCE)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    said = log.read_text(encoding="utf-8")
    assert process.returncode == 0, said
    return said


def test_a_table_of_songs_gets_from_up_to_a_model_that_learns(folder):
    shutil.copy(EXAMPLES / "songs.csv", folder)
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    shutil.copytree(ROOT / "python", folder / "python", ignore=ignored)
    (folder / "train.py").write_text(LOOP)
    # The dependencies are those of this environment.
    script = f"""
        pip() {{ "$PYTHON" -m pip "$@" --quiet --no-deps --no-index --no-build-isolation --target site; }}
        {OWN_DATA.strip()} >up.log 2>&1 &
        {INSTALL}
        until grep -qF 'Ctrl-C stops it.' up.log; do kill -0 $! || {{ cat up.log; exit 1; }}; sleep 0.2; done
        sed -n '/^from melisma/,/^    print/p' up.log | PYTHONPATH=site "$PYTHON"
        PYTHONPATH=site "$PYTHON" train.py
        eval "$(grep '^  bin/melisma produce ' up.log)"
        bin/melisma consume songs --limit 1
        kill $!
        wait $!
    """
    said = shell(script, folder)

    assert re.search(r"(?m)^epoch 2: [1-9]\d* batches$", said)
    assert re.search(r"Corpus: 0 added, 0 replaced, 0 removed, [1-9]\d* unchanged", said)
    assert re.search(r'from songs.csv:\d+ at \d+\n +"[^"]+" -> ', said)
    first, *_, last = map(float, re.findall(r"(?m)^epoch \d+: loss ([\d.]+)$", said))
    assert last < first


def test_the_helm_command_renders(folder):
    if not shutil.which("helm"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("helm is not installed")

    said = shell('helm() { [ "$1" = install ] && command helm template "${@:2}"; }\n' + HELM, folder)

    assert "kind: StatefulSet" in said
