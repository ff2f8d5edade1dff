"""A judge shares one core with its host, but the processes that it starts get all the cores."""

import os

import pytest
from support import ROOT, linux_only

from grader.course.exercise import Exercise
from grader.sandbox import processes
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.program import load_author_program

pytestmark = linux_only


@pytest.fixture
def all_cores():
    if len(cores := os.sched_getaffinity(0)) < 2:
        pytest.skip("This needs two cores.")
    return cores


@pytest.fixture
def sandbox_with_a_host(all_cores):
    exercise = Exercise.load(ROOT, "exercise-01")
    with open_sandbox([], exercise.needs) as sandbox:
        load_author_program(exercise.reference, exercise, sandbox)
        assert len(os.sched_getaffinity(0)) == 1
        yield sandbox


def send_cores(pipe):
    pipe.send(os.sched_getaffinity(0))


def test_the_judge_gets_its_cores_back_when_the_host_ends(all_cores, sandbox_with_a_host):
    sandbox_with_a_host.stop()
    assert os.sched_getaffinity(0) == all_cores


def test_a_process_that_starts_meanwhile_gets_all_the_cores(all_cores, sandbox_with_a_host):
    process, pipe = processes.start(send_cores)
    assert pipe.recv() == all_cores
    processes.end(process, pipe)
