"""Records a new release: adds it to releases.txt, and what it offers to surface.txt. Nothing is ever taken out."""

import argparse
import functools
import importlib
import inspect
import json
import operator
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from releases import LIST, ROOT, Release, releases

SURFACE = ROOT / "compatibility/surface.txt"
PACKAGES = ("schemas", "text", "vocab", "labels", "music", "midi", "tensor", "random", "error")
_OFFERED = re.compile(rf"(io/melisma/(?:{'|'.join(PACKAGES)})/[\w/$]+)\.class")


def offered(tree: Path) -> set[str]:
    """What a built checkout offers, as lines that an addition leaves as they are. Imports that checkout's client."""
    return {*_java(tree), *_settings(tree), *_helm(tree), *_metrics(tree), *_python(tree)}


def _java(tree: Path) -> list[str]:
    """The main class, the commands and the signatures. A class may be in any jar that the launcher runs."""
    application = tree / "streams-app/target/melisma.jar"
    with zipfile.ZipFile(application) as jar:
        lines = re.sub(r"\r?\n ", "", jar.read("META-INF/MANIFEST.MF").decode())
    manifest = dict(line.split(": ", 1) for line in lines.splitlines() if line)
    classes = []
    for path in (application, *(application.parent / name for name in manifest["Class-Path"].split())):
        with zipfile.ZipFile(path) as jar:
            classes += [found[1].replace("/", ".") for found in map(_OFFERED.fullmatch, jar.namelist()) if found]
    java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
    options = ["-XX:TieredStopAtLevel=1", "-cp", str(application), str(ROOT / "compatibility/Surface.java")]
    # Unless told not to, DJL queries a cloud metadata address when it loads.
    environment = os.environ | {"DJL_OFFLINE": "true", "OPT_OUT_TRACKING": "true"}
    command = [str(java), *options, manifest["Main-Class"]]
    return subprocess.check_output(command, input="\n".join(classes), env=environment, text=True).splitlines()


def _settings(tree: Path) -> Iterator[str]:
    """SettingsReferenceTest holds this schema to the parser."""
    schema = json.loads((tree / "docs/settings.schema.json").read_text("utf-8"))
    yield from _keys("setting ", schema, schema)
    for kind in schema["definitions"]["kind"]["anyOf"][0]["enum"]:
        yield from _keys(f"setting pipelines.<{kind}>.", schema["definitions"][kind], schema)


def _helm(tree: Path) -> Iterator[str]:
    """Helm refuses any value that this schema lacks."""
    schema = json.loads((tree / "helm/melisma/values.schema.json").read_text("utf-8"))
    return _keys("helm ", schema, schema)


def _keys(prefix: str, entry: Any, schema: Any) -> Iterator[str]:
    """The keys under an entry of a JSON Schema, and the choices of each."""
    if not isinstance(entry, dict):
        return
    for key, inner in entry.get("properties", {}).items():
        yield prefix + key
        yield from _keys(f"{prefix}{key}.", inner, schema)
    for choice in entry.get("enum", [entry["const"]] if "const" in entry else []):
        yield f"{prefix.removesuffix('.')} = {json.dumps(choice)}"
    for any_name in ("additionalProperties", "items"):
        yield from _keys(f"{prefix}*.", entry.get(any_name), schema)
    referred = [functools.reduce(operator.getitem, entry["$ref"].split("/")[1:], schema)] if "$ref" in entry else []
    for part in (*referred, *entry.get("anyOf", []), *entry.get("oneOf", []), *entry.get("allOf", [])):
        yield from _keys(prefix, part, schema)


def _metrics(tree: Path) -> Iterator[str]:
    """MetricsTest holds this table to a scrape."""
    page = (tree / "docs/operations.md").read_text("utf-8")
    for names, tags in re.findall(r"(?m)^\| (`melisma_.*?) \|(.*?)\|", page):
        for name in re.findall(r"`(\w+)`", names):
            yield f"metric {name}"
            yield from (f"metric {name} by {tag}" for tag in re.findall(r"`(\w+)`", tags))


def _python(tree: Path) -> Iterator[str]:
    sys.path.insert(0, str(tree / "python/src"))
    package = importlib.import_module("melisma")
    assert Path(inspect.getfile(package)).is_relative_to(tree), f"{package} was imported before that of {tree}"
    for name in package.__all__:
        value = getattr(package, name)
        yield f"python {name}"
        yield from _members(f"python {name}", value) if inspect.isclass(value) else _call(f"python {name}", value)


def _members(prefix: str, cls: type) -> Iterator[str]:
    for each in cls.__mro__:
        if each is not cls and each.__name__ not in ("object", "Generic") and not each.__name__.startswith("_"):
            yield f"{prefix} is a {each.__name__}"
        if not each.__module__.startswith("melisma."):
            continue
        attributes = re.findall(r"\bself\.([a-z]\w*)(?::[^=\n]+)? = ", inspect.getsource(each))
        yield from (f"{prefix}.{name}" for name in attributes)
        yield from (f"{prefix}[{place}] is {name}" for place, name in enumerate(vars(each).get("_fields", [])))
        for name in vars(each):
            member = getattr(cls, name)
            ours = inspect.isroutine(member) and str(getattr(member, "__module__", "")).startswith("melisma.")
            if not name.startswith("_") or (ours and name.endswith("__")):
                yield from _call(f"{prefix}.{name}", member) if ours else [f"{prefix}.{name}"]


def _call(prefix: str, function: Callable[..., Any]) -> Iterator[str]:
    required = []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{prefix}({'*' if each.kind is each.VAR_POSITIONAL else '**'})"
            continue
        if each.default is each.empty:
            required.append(each.name)
        else:
            yield f"{prefix}({each.name}={each.default!r})"
        if each.kind is not each.KEYWORD_ONLY and each.name != "self":
            yield f"{prefix}(#{place} {each.name})"
    yield f"{prefix} requires ({', '.join(required)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="such as 0.2.0")
    parser.add_argument("commit", help="the release's commit or tag")
    options = parser.parse_args()
    found = subprocess.run(
        ["git", "rev-parse", "--quiet", "--verify", f"{options.commit}^{{commit}}"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    if found.returncode:
        parser.error(f"this checkout has no commit {options.commit}")
    release = Release(options.version, found.stdout.strip())
    before = set(SURFACE.read_text("utf-8").splitlines())
    after = before | offered(release.build())
    SURFACE.write_text("".join(f"{line}\n" for line in sorted(after)), "utf-8")
    LIST.write_text("".join(f"{version} {commit}\n" for version, commit in dict.fromkeys([*releases(), release])))
    print(f"Added {len(after - before)} entries to {SURFACE}. Commit it and {LIST.name}.")


if __name__ == "__main__":
    main()
