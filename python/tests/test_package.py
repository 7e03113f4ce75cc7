"""What pip installs."""

import shutil
import subprocess
import sys

import pytest

from cluster import ROOT

SCHEMAS = ["Lyrics.avsc", "Prediction.avsc", "Sentence.avsc", "Tune.avsc"]


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_packages_schemas_are_the_applications(name):
    copy, original = ROOT / "python/src/melisma/schemas" / name, ROOT / "schemas/src/main/avro" / name
    assert copy.read_bytes() == original.read_bytes(), f"Run: cp {original} {copy}"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_with_its_schemas_and_imports_without_torch(tmp_path, source):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    shutil.copytree(ROOT / "python", tmp_path / "python", ignore=ignored)
    pip, offline = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-index", "--no-build-isolation"]
    if source == "wheel":
        run(*pip, "wheel", *offline, "./python", cwd=tmp_path)
        (location,) = tmp_path.glob("*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for arguments in (["init", "--quiet"], ["add", "."], [*author, "commit", "--quiet", "--message=test"]):
            run("git", *arguments, cwd=tmp_path)
        location = f"git+{tmp_path.as_uri()}#subdirectory=python"
    run(*pip, "install", *offline, "--target=site", location, cwd=tmp_path)

    package = tmp_path / "site/melisma"
    assert sorted(file.name for file in (package / "schemas").iterdir()) == SCHEMAS
    assert (package / "py.typed").exists()
    without_torch = (
        "import sys; sys.modules['torch'] = None; from melisma import TensorStream as T; assert T.__base__ is object"
    )
    run(sys.executable, "-c", without_torch, cwd=package.parent)
