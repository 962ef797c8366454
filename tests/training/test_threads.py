"""Threads: the merge of their rows, results that repeat, and runs that resume."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.training.corpora import MODES, every_mode_id, topic_purity, topic_sentences, train
from wordwell.machine import usable_cores, usable_memory
from wordwell.progress import Monitor
from wordwell.training import trainer
from wordwell.training.checkpoints import Checkpoints
from wordwell.training.kernel.merging import merge_rows
from wordwell.training.team import Team
from wordwell.training.weights import Weights

SENTENCES = topic_sentences(words=4000, sentences=12_000)
SMALL = {"dim": 12, "epochs": 2, "min_count": 1}


def same_bytes(one, other):
    files = sorted(one.folder.glob("*.npy"))
    return len(files) > 3 and all(
        file.read_bytes() == (other.folder / file.name).read_bytes() for file in files
    )


def test_a_merge_adds_different_changes_and_averages_like_ones():
    weights = Weights(np.ones(41), dim=8, threads=8, private_rows=40)
    weights.memory[:, :8] = 1
    weights.private[:, 0, :8] += np.eye(8, dtype=np.float32)
    weights.private[:, 1:, :8] += 0.5
    spare = weights.shared[40].ctypes.data
    for thread in range(8):
        merge_rows(weights.view(thread), thread, 8, 40, 1.0, spare)
    np.testing.assert_allclose(weights.shared[:40, :8], [[2] * 8, *[[1.5] * 8] * 39], rtol=1e-6)
    assert (weights.private == weights.shared[:40]).all()


@pytest.mark.parametrize("failing", [0, 2])
def test_a_thread_that_fails_leaves_none_waiting(failing):
    passed = []

    def work(thread):
        team.wait()
        if thread == failing:
            raise MemoryError
        team.wait()
        passed.append(thread)

    with Team(4) as team, pytest.raises(MemoryError):
        team.run(work)
    assert not passed


@pytest.mark.parametrize("mode", MODES, ids=every_mode_id)
def test_the_same_seed_gives_the_same_bytes_on_several_threads(tmp_path, mode):
    options = SMALL | mode | {"deterministic": True, "threads": 2, "max_vocab": 2500}
    one, again, other = (train(tmp_path, SENTENCES, seed=seed, **options) for seed in (1, 1, 2))
    assert one.manifest.options["threads"] == 2
    assert same_bytes(one, again) and one.manifest.loss == again.manifest.loss
    assert not same_bytes(one, other)


def test_a_deterministic_run_says_when_it_uses_fewer_threads(tmp_path):
    manifest = train(tmp_path, SENTENCES, deterministic=True, threads=8, **SMALL).manifest
    assert manifest.report["threads"] == {"asked": 8, "used": manifest.options["threads"]}
    assert 1 < manifest.options["threads"] < 8


class Stopped(Exception):
    pass


class Job:
    """Keeps a checkpoint as a worker would, and is stopped as soon as it has one from past 30%."""

    def __init__(self, folder):
        self.file, self.heard, self.stops = folder / "kept", [], True
        checkpoints = Checkpoints(lambda: self.file if self.file.exists() else None, self.keep, 0)
        self.workspace = {"checkpoints": checkpoints, "monitor": Monitor(self.heard.append)}

    def keep(self, file):
        shutil.move(file, self.file)
        if self.stops and self.heard[-1].done > self.heard[-1].total * 0.3:
            self.stops, self.stopped_at = False, self.heard[-1].done / self.heard[-1].total
            raise Stopped

    def resumed_at(self):
        return next(progress.done / progress.total for progress in self.heard if progress.stage == "train")


@pytest.fixture
def stopped_job(tmp_path):
    job = Job(tmp_path)
    with pytest.raises(Stopped):
        train(tmp_path, SENTENCES, workspace=job.workspace, **RESUMED)
    job.heard.clear()
    return job


RESUMED = SMALL | {"deterministic": True, "threads": 2, "epochs": 40}


def test_a_resumed_run_ends_on_the_same_bytes(tmp_path, stopped_job):
    resumed = train(tmp_path, SENTENCES, workspace=stopped_job.workspace, **RESUMED)
    straight = train(tmp_path, SENTENCES, **RESUMED)
    assert stopped_job.resumed_at() > 0.3
    assert same_bytes(resumed, straight) and resumed.manifest.loss == straight.manifest.loss


def test_a_run_is_resumed_though_its_epochs_had_another_number_of_rounds(tmp_path, stopped_job, monkeypatch):
    monkeypatch.setattr(trainer, "ROUNDS_FOR_TWO", 800)
    model = train(tmp_path, SENTENCES, workspace=stopped_job.workspace, **RESUMED)
    assert stopped_job.resumed_at() == pytest.approx(stopped_job.stopped_at, abs=0.01)
    assert all(model.manifest.loss)


def test_a_run_of_format_1_is_resumed_with_the_options_that_it_had(tmp_path):
    job = Job(tmp_path)
    job.stops = False
    shutil.copy(Path(__file__).with_name("checkpoint-1.npz"), job.file)
    model = train(tmp_path, topic_sentences(), workspace=job.workspace, dim=16, threads=1)
    assert 0.5 < job.resumed_at() < 0.6 and topic_purity(model) == 1
    assert (model.manifest.options["epochs"], model.manifest.options["vectors"]) == (100, "average")
    assert model.manifest.loss[50] == pytest.approx(model.manifest.loss[52], rel=0.05)


@pytest.mark.parametrize("fault", ["other options", "cut short", "a changed byte"])
def test_a_checkpoint_that_does_not_fit_is_passed_over(tmp_path, stopped_job, fault):
    options, saved = (
        RESUMED | {"seed": 2 if fault == "other options" else 1},
        bytearray(stopped_job.file.read_bytes()),
    )
    saved[len(saved) // 2] ^= fault == "a changed byte"
    stopped_job.file.write_bytes(saved[:-100] if fault == "cut short" else saved)
    train(tmp_path, SENTENCES, workspace=stopped_job.workspace, **options)
    assert stopped_job.resumed_at() == 0


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "50000 100000", "memory.max": "1000000"},
        {
            "cpu/cpu.cfs_quota_us": "100000",
            "cpu/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "1000000",
        },
    ],
)
def test_a_containers_limits_are_respected(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert (usable_cores(tmp_path), usable_memory(tmp_path)) == (1, 1_000_000)


def test_a_container_without_limits_gets_the_whole_machine(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert usable_cores(tmp_path) == usable_cores(tmp_path / "none")
    assert usable_memory(tmp_path) == usable_memory(tmp_path / "none")
