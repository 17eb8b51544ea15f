"""Shards, workers and checkpoints."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from texts import made_up

import fidelign
from fidelign.jobs.batches.batch import Batch, Item
from fidelign.options.batch import BatchOptions

# A run with small shards, which waits for ever once it has kept a few if it is told to.
PROGRAM = """
import os, pathlib, time
from fidelign.cli.main import main
from fidelign.jobs.batches.checkpoint import Checkpoint
from fidelign.jobs.documents import matching, survey
matching._ALIGNED, survey._SHARD = 20_000, 60_000
put, kept = Checkpoint.put, []
def put_and_wait(self, shard, results):
    kept.append(put(self, shard, results))
    if "WAIT" in os.environ and sum("trial" in each[0].facts for each in kept) == 2:
        pathlib.Path(os.environ["WAIT"]).touch()
        time.sleep(600)
    return kept[-1]
Checkpoint.put = put_and_wait
main()
"""


def square(marker, items, threads):
    """Item 7 kills its worker once, and item 11 always."""
    for number, _ in items:
        if number == 11 or (number == 7 and not Path(marker).exists()):
            Path(marker).touch()
            os.kill(os.getpid(), signal.SIGKILL)
    return [({"square": number**2}, bytes(bodies[0])) for number, bodies in items]


def test_work_survives_dying_workers_and_a_fatal_item_is_singled_out(tmp_path):
    with Batch(BatchOptions(threads=2)) as batch:
        results = batch.map(
            "", square, str(tmp_path / "died"), [0.34] * 15, lambda n: Item(n, [bytes([n])])
        )
    assert [each.facts.get("square") for each in results] == [
        None if n == 11 else n * n for n in range(15)
    ]
    assert "crash" in results[11].facts["error"]
    assert batch.checkpoint.body(results[7].body) == bytes([7])


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A command, and what it writes with one worker."""
    folder = tmp_path_factory.mktemp("job")
    for number in range(16):
        for name, lines in zip("ab", made_up(40, number, longest=30), strict=False):
            (folder / name).mkdir(exist_ok=True)
            (folder / name / f"{number}.txt").write_text("\n".join(lines), "utf-8")
    (folder / "a/bad.docx").write_text("no archive")
    command = [sys.executable, "-c", PROGRAM, "align", folder / "a", folder / "b", "--lines"]
    done = subprocess.run([*command, "--threads", "1"], capture_output=True, check=True)
    assert b"from 16 document pairs" in done.stderr
    assert b"unreadable: " + bytes(folder / "a/bad.docx") in done.stderr
    return command, done.stdout


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_killed_run_goes_on_and_gives_the_same_result(job, tmp_path):
    command = [*job[0], "--threads", "2", "-o", tmp_path / "out.tsv"]
    waiting = tmp_path / "waiting"
    with subprocess.Popen(
        command, env=os.environ | {"WAIT": waiting}, stderr=subprocess.PIPE
    ) as run:
        wait_until(waiting.exists)
        run.kill()
        run.communicate(timeout=60)  # so its workers have ended too
    assert not (tmp_path / "out.tsv").exists()
    assert b"were already done" in subprocess.run(command, capture_output=True, check=True).stderr
    assert (tmp_path / "out.tsv").read_bytes() == job[1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.tsv", "waiting"]


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_result(job, tmp_path):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=tmp_path, **loopback
        ) as cluster,
        subprocess.Popen(
            [*job[0], "--scheduler", cluster.scheduler_address], stdout=subprocess.PIPE
        ) as run,
    ):

        def busy():
            return [
                each.name for each in list(cluster.scheduler.workers.values()) if each.processing
            ]

        names = []
        wait_until(lambda: names.extend(busy()) or names)
        os.kill(cluster.workers[names[0]].pid, signal.SIGKILL)
        assert run.communicate(timeout=240)[0] == job[1]


def test_a_checkpoint_does_not_outlive_a_change_of_its_input(tmp_path, example):
    for language in ("de", "en"):
        shutil.copytree(example / language, tmp_path / language)

    def targets():
        result = fidelign.align(tmp_path / "de", tmp_path / "en", checkpoint=tmp_path / "kept")
        return " ".join(pair.target for pair in result.pairs())

    assert "sledge" in targets()
    path = tmp_path / "en/winter.txt"
    path.write_text(path.read_text("utf-8").replace("sledge", "sleigh"), "utf-8")
    assert "sledge" not in targets()


def test_another_file_is_never_taken_for_a_checkpoint(tmp_path, example):
    (tmp_path / "notes").write_text("My notes")
    with pytest.raises(fidelign.OutputError, match="notes"):
        fidelign.pair(example / "de", example / "en", checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "My notes"
