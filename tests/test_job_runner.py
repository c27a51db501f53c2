import bpy
import pytest

from navtools.blender import jobs
from navtools.core.errors import NavError
from navtools.core.jobs import Progress


def counting(log, name, steps=3, error=None):
    try:
        for step in range(steps):
            yield Progress(step / steps, name)
        if error:
            raise error
        return name
    finally:
        log.append(f"{name} closed")


def test_a_job_runs_in_slices_and_a_newer_one_replaces_it(context):
    log = []
    jobs.advance(jobs.start("key", counting(log, "old"), log.append), 0)
    assert jobs.running("key").progress == Progress(0, "old")
    jobs.start("key", counting(log, "new"), log.append)
    jobs.finish_all()
    assert log == ["old closed", "new closed", "new"]


def test_bad_input_is_kept_for_the_panel_and_a_bug_is_raised(context):
    jobs.start("key", counting([], "refused", error=NavError("No floor.")))
    jobs.finish_all()
    assert jobs.error("key") == "No floor."
    jobs.start("key", counting([], "broken", error=KeyError()))
    with pytest.raises(KeyError):
        jobs.finish_all()
    assert not jobs.running("key") and not jobs.error("key")


def test_opening_a_file_cancels_every_job(context):
    log = []
    jobs.advance(jobs.start("key", counting(log, "job"), log.append), 0)
    bpy.ops.wm.read_homefile(use_empty=True)
    jobs.finish_all()
    assert log == ["job closed"]
