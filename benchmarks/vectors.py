"""Times the first and second start of a pipeline with a large table of vectors, in a 512 MB heap.

It writes a text file in GloVe's form, runs `melisma encode` on it twice, then checks an export against what it wrote.
Everything that it writes is deleted at the end. The default size needs 11 GB of disk for a while.
"""

import argparse
import os
import random
import resource
import shlex
import struct
import subprocess
import tempfile
import time
from pathlib import Path

DISTINCT_ROWS = 1009
SPECIALS = 4
SETTINGS = """pipelines:
  big:
    kind: sentences
    words: {type: pretrained, embedding_name: big.txt, cache_dir: ., vectors: true}
"""


def generate(file: Path, rows: int, dim: int) -> list[list[float]]:
    """Every token is new. The numbers repeat every 1,009 lines, which saves time here and none in the parser."""
    draw = random.Random(1)
    vectors = [[round(draw.gauss(0, 0.4), 5) for _ in range(dim)] for _ in range(DISTINCT_ROWS)]
    texts = [" ".join(map(str, vector)).encode() for vector in vectors]
    with file.open("wb", buffering=1 << 22) as out:
        out.writelines(b"word%d %s\n" % (row, texts[row % DISTINCT_ROWS]) for row in range(rows))
    return vectors


def timed(label: str, command: list[str], text: str = "") -> str:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    environment = os.environ | {"MELISMA_JAVA_OPTS": "-Xmx512m"}
    result = subprocess.run(command, input=text, text=True, env=environment, stdout=subprocess.PIPE, check=True)
    wall, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{label}: {wall:.1f} s, {cpu:.1f} s of CPU, load average {os.getloadavg()[0]:.1f}", flush=True)
    return result.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_200_000)
    parser.add_argument("--dim", type=int, default=300)
    parser.add_argument("--dir", help="where the files go (default: the system's temporary folder)")
    parser.add_argument("--melisma", default=shlex.quote(str(Path(__file__).resolve().parents[1] / "bin/melisma")))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.dir) as name:
        folder, last = Path(name), options.rows - 1
        (folder / "melisma.yaml").write_text(SETTINGS)
        melisma = [*shlex.split(options.melisma), "-c", str(folder / "melisma.yaml")]
        subprocess.run([*melisma, "--version"], check=True)  # Builds the application if need be.
        vectors = generate(folder / "big.txt", options.rows, options.dim)
        for label in ("first start", "second start"):
            ids = timed(label, [*melisma, "encode", "big"], f"word0 word{last}\n")
            if ids.split() != [str(SPECIALS), str(SPECIALS + last)]:
                raise SystemExit(f"wrong ids: {ids}")
        for file in (folder / "big.txt", folder / ".melisma/big.txt.table"):
            print(f"{file.name}: {file.stat().st_size / 1e9:.2f} GB", flush=True)
        timed("export", [*melisma, "vocab", "export", "big", "--out", str(folder / "out")])
        with (folder / "out/vectors.npy").open("rb") as exported:
            exported.seek(-4 * options.dim, os.SEEK_END)
            if exported.read() != struct.pack(f"<{options.dim}f", *vectors[last % DISTINCT_ROWS]):
                raise SystemExit("the last exported vector is wrong")


if __name__ == "__main__":
    main()
