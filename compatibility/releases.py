"""The releases in releases.txt, each built from git history."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
LIST = ROOT / "compatibility/releases.txt"


class MissingRelease(Exception):
    pass


class Release(NamedTuple):
    version: str
    commit: str

    def build(self) -> Path:
        """Returns a built checkout of it, which stays under target/ until `mvn clean`."""
        tree = ROOT / "target/releases" / self.commit
        if not tree.exists():
            archive = subprocess.run(["git", "archive", self.commit], cwd=ROOT, capture_output=True)
            if archive.returncode:
                raise MissingRelease(
                    f"Release {self.version} is built from commit {self.commit}, which this checkout lacks. In a"
                    " shallow clone, run `git fetch --unshallow`; in place of a source archive, use a full clone."
                    f" git said: {archive.stderr.decode().strip()}"
                )
            tree.parent.mkdir(parents=True, exist_ok=True)
            unpacked = Path(tempfile.mkdtemp(dir=tree.parent))
            subprocess.run(["tar", "-x"], input=archive.stdout, cwd=unpacked, check=True)
            unpacked.rename(tree)
        return built(tree)


def built(tree: Path) -> Path:
    """The launcher builds whatever is stale."""
    subprocess.run([tree / "bin/melisma", "--version"], stdout=subprocess.DEVNULL, check=True)
    return tree


def releases() -> list[Release]:
    return [Release(*line.split()) for line in LIST.read_text().splitlines()]
