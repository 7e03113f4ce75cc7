"""Today's code offers all that a release has offered."""

import re
import subprocess

import pytest

import releases
from surface import PACKAGES, SURFACE, offered


def test_nothing_that_was_released_is_gone_or_changed():
    released = set(SURFACE.read_text("utf-8").splitlines())
    assert {line.split()[0] for line in released} == {"command", "helm", "java", "main", "metric", "python", "setting"}

    lost = sorted(released - offered(releases.built(releases.ROOT)))

    if lost:
        heading = "Programs written against a release need these, which are gone or changed (docs/compatibility.md):"
        pytest.fail("\n".join([heading, *lost]), pytrace=False)


def test_no_page_or_example_imports_the_applications_wiring():
    root = releases.ROOT
    files = [root / "README.md", *root.glob("docs/*.md"), *root.glob("examples/*.java")]

    named = {name for file in files for name in re.findall(r"io\.melisma\.[\w.]+", file.read_text("utf-8"))}

    assert "io.melisma.schemas.TensorBatch" in named
    assert {name for name in named if name.split(".")[2] not in PACKAGES} <= {"io.melisma.cli.Main"}


def test_a_clone_without_the_releases_commit_is_told_what_to_fetch(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    monkeypatch.setattr(releases, "ROOT", tmp_path)

    with pytest.raises(releases.MissingRelease, match=r"Release 0\.1\.0 .* bf68a62.*`git fetch --unshallow`"):
        releases.releases()[0].build()
