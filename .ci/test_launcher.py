"""What bin/melisma hands to a real JVM, in a release or a checkout whose jar is a stand-in."""

import os
import re
import shutil
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
YOUNG = 160 << 20


@pytest.fixture
def release(tmp_path: Path) -> Path:
    folder = tmp_path / "a release"
    (folder / "bin").mkdir(parents=True)
    shutil.copy(ROOT / "bin/melisma", folder / "bin")
    jar(folder / "melisma.jar")
    return folder


def jar(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as files:
        files.writestr("empty", "")
    return path


def main_jar(path: Path, body: str) -> None:
    source = path.with_name("Main.java")
    source.write_text(f"""package io.melisma.cli;
        public class Main {{ public static void main(String[] args) throws Exception {{ {body} }} }}""")
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", source], check=True)
    with zipfile.ZipFile(path, "w") as files:
        files.write(source.with_suffix(".class"), "io/melisma/cli/Main.class")


def checkout(release: Path, body: str) -> Path:
    (release / "melisma.jar").unlink()
    target = release / "streams-app/target"
    target.mkdir(parents=True)
    main_jar(target / "melisma.jar", body)
    (target / ".built").touch()
    return target


def launch(release: Path, options: str = "", *args: str, **variables: object) -> subprocess.CompletedProcess[str]:
    environment = {name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ}
    environment |= {name: str(value) for name, value in variables.items()}
    environment["MELISMA_JAVA_OPTS"] = f"{options} -XX:+PrintFlagsFinal -XshowSettings:properties --dry-run"
    return subprocess.run([release / "bin/melisma", *args], env=environment, capture_output=True, text=True)


def flag(done: subprocess.CompletedProcess[str], name: str) -> int:
    (value,) = re.findall(rf" {name} += (\d+)", done.stdout)
    return int(value)


def class_path(done: subprocess.CompletedProcess[str]) -> list[Path]:
    (listed,) = re.findall(r"java\.class\.path = (.*(?:\n {8}.*)*)", done.stderr)
    return [Path(line.strip()) for line in listed.splitlines()]


@pytest.mark.parametrize("options", ["", "-Xmx1024m", "-Xmx480m", "-Xms192m -Xmx1G", "-XX:MaxHeapSize=536870912"])
def test_a_heap_size_keeps_the_young_generation(release: Path, options: str) -> None:
    done = launch(release, options)
    assert flag(done, "NewSize") == flag(done, "MaxNewSize") == YOUNG


@pytest.mark.parametrize(("options", "elsewhere"), [("-Xmx48m", ""), ("-Xmx131072k", ""), ("", "-Xmx256m")])
def test_a_small_heap_is_not_filled_by_the_young_generation(release: Path, options: str, elsewhere: str) -> None:
    done = launch(release, options, JAVA_TOOL_OPTIONS=elsewhere)
    assert flag(done, "MaxNewSize") <= flag(done, "MaxHeapSize") / 3


def test_a_heap_that_starts_small_gets_no_warning(release: Path) -> None:
    done = launch(release, "-Xms64m -Xmx1g")
    assert flag(done, "InitialHeapSize") == 64 << 20
    assert "warning" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("options", "most"), [("", 50), ("-Xmx1g", 50), ("-XX:MinHeapFreeRatio=80", 100), ("-Xminf0.6", 100)]
)
def test_the_heap_follows_its_live_data_unless_the_user_bounds_it(release: Path, options: str, most: int) -> None:
    assert flag(launch(release, options), "MaxHeapFreeRatio") == most


@pytest.mark.parametrize("megabytes", ["40 40", "80 80", "110 110", "150 150", "260 260", "200 30"])
def test_the_heap_follows_its_live_data_and_is_not_collected_over_and_over(release: Path, megabytes: str) -> None:
    body = """
        byte[][] live = new byte[1000 * Integer.parseInt(args[0])][], brief = new byte[4000][];
        for (int i = 0; i < 4_000_000; i++) {
            (i < live.length ? live : brief)[i < live.length ? i : i % brief.length] = new byte[1000];
            if (i == 600_000) live = java.util.Arrays.copyOf(live, 1000 * Integer.parseInt(args[1]));
        }
        System.out.println(live.length);"""
    main_jar(release / "melisma.jar", body)
    # A pod's heap starts about this small.
    environment = os.environ | {"MELISMA_JAVA_OPTS": "-Xms192m -Xmx1g -Xlog:gc"}
    log = subprocess.check_output([release / "bin/melisma", *megabytes.split()], env=environment, text=True)
    assert log.count("Pause Full") < log.count("Pause Young")


def test_the_users_young_generation_wins(release: Path) -> None:
    assert flag(launch(release, JAVA_TOOL_OPTIONS="-Xmx1g -Xmn320m"), "MaxNewSize") == 2 * YOUNG


@pytest.mark.parametrize(
    ("args", "lighter"),
    [("up lyrics a", True), ("-c a up lyrics b", True), ("--config=a up lyrics b", True), ("run up", False)],
)
def test_only_up_compiles_less_deeply(release: Path, args: str, lighter: bool) -> None:
    assert (flag(launch(release, "", *args.split()), "MaxInlineLevel") == 4) == lighter


def test_a_checkout_archives_its_classes_once(release: Path) -> None:
    checkout(release, "")
    first, second = launch(release), launch(release, "-Xlog:class+load")
    assert ("Archiving" in first.stderr, "Archiving" in second.stderr) == (True, False)
    assert "source: shared objects file (top)" in second.stdout
    assert "source: shared objects file (top)" not in launch(release, "-Xlog:class+load", "run").stdout


def test_ctrl_c_during_the_archiving_ends_the_command(release: Path) -> None:
    target = checkout(
        release, 'new java.io.File(args[0]).createNewFile(); if (args[0].equals("demo")) Thread.sleep(60_000);'
    )
    with subprocess.Popen(
        [release / "bin/melisma", "reset"],
        cwd=release,
        start_new_session=True,
        # A shell's background job would inherit that Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while not (release / "demo").exists() and command.poll() is None:
            time.sleep(0.05)
        os.killpg(command.pid, signal.SIGINT)
    assert (command.returncode, (release / "reset").exists(), list(target.glob("*.jsa*"))) == (130, False, [])


def test_plugins_follow_melismas_own_jar(release: Path, tmp_path: Path) -> None:
    own = release / "melisma.jar"
    assert class_path(launch(release)) == [own]
    beside = [jar(release / "plugins" / name) for name in ("a b.jar", "c.jar", "login/a.jar")]
    (release / "plugins/README").touch()
    assert class_path(launch(release)) == [own, *beside]
    named = jar(tmp_path / "mine/d.jar")
    assert class_path(launch(release, MELISMA_PLUGINS=named.parent)) == [own, named]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [("a.jar", "<html>", "a.jar is not a jar"), ("a.jar", "", "a.jar is not a jar"), ("a:b.jar", "PK", "a colon")],
)
def test_a_plugin_that_java_would_pass_over_is_named(release: Path, name: str, content: str, words: str) -> None:
    jar(release / "plugins/A.jar").with_name(name).write_text(content)
    done = launch(release)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_missing_folder_of_plugins_is_named(release: Path) -> None:
    done = launch(release, MELISMA_PLUGINS=release / "plugin")
    assert (done.returncode, "plugin is not a folder" in done.stderr) == (2, True), done.stderr
