import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGTERM

import psutil
import pytest
from processes import STOP_SIGNALS, in_flight, wait_until, working_here

import s2learn
from s2learn import LatticeActiveClassifier

SCRIPT = Path(__file__).with_name("signalled_run.py")
pytestmark = pytest.mark.usefixtures("in_a_folder")


def running(workers, oracle, seconds):
    return in_flight(1 if workers == "serial" else 2, SCRIPT, workers, oracle, str(seconds))


def stored():
    learner = s2learn.load("run.db")
    assert len(learner.pending_) == 0
    return learner.history_["label"].tolist()


@pytest.mark.parametrize(
    ("workers", "oracle", "number"),
    [
        *[("threads", "status", number) for number in STOP_SIGNALS],
        *[("spawn", "python", number) for number in STOP_SIGNALS],
        ("threads", "checked", SIGINT),
        ("threads", "caught", SIGTERM),
        ("forkserver", "python", SIGINT),
        ("forkserver", "status", SIGTERM),
        ("fork", "python", SIGHUP),
        ("serial", "python", SIGTERM),
        ("serial", "system", SIGINT),
        ("serial", "nested", SIGINT),
    ],
)
def test_a_signal_to_the_group_lets_the_calls_in_flight_finish(workers, oracle, number):
    with running(workers, oracle, 0.2) as process:
        os.killpg(process.pid, number)
        Path("go").touch()
        assert process.wait(60) in (128 + number, -SIGINT)
        wait_until(lambda: not working_here())
    assert stored() == [True] * (1 if workers == "serial" else 2)
    assert len(stored()) == len(list(Path("started").iterdir()))


@pytest.mark.parametrize("workers", ["serial", "threads", "spawn"])
@pytest.mark.parametrize("oracle", ["status", "checked", "caught"])
def test_programs_that_a_scheduler_kills_with_the_run_give_no_answer(workers, oracle):
    with running(workers, oracle, 0) as process:
        for other in [psutil.Process(process.pid), *working_here()]:
            with suppress(psutil.NoSuchProcess):
                other.terminate()
        process.wait(60)
    assert stored() == []


@pytest.mark.parametrize(
    ("workers", "oracle", "number"),
    [
        ("serial", "status", SIGINT),
        ("threads", "status", SIGTERM),
        ("spawn", "status", SIGHUP),
        ("forkserver", "python", SIGINT),
    ],
)
def test_a_second_signal_leaves_no_orphan(workers, oracle, number):
    with running(workers, oracle, 600) as process:
        Path("go").touch()
        for _ in range(2):
            time.sleep(0.3)
            process.send_signal(number)
        process.wait(60)
        wait_until(lambda: not working_here(), 10)
    assert stored() == []


@pytest.mark.parametrize(("number", "raised"), [(SIGINT, KeyboardInterrupt), (SIGHUP, SystemExit)])
def test_failures_after_a_stop_are_released_and_the_handlers_are_put_back(number, raised):
    def oracle(X):
        signal.raise_signal(number)
        return [1, None, 0]

    before, learner = signal.getsignal(number), LatticeActiveClassifier(2)
    with pytest.raises(raised) as caught:
        learner.run(oracle, 30, batch_size=3, vectorized=True)
    assert (learner.history_["label"].tolist(), len(learner.pending_)) == ([1, 0], 0)
    assert caught.value.unrecorded.empty
    assert signal.getsignal(number) == before


def test_a_signal_that_is_ignored_stays_so():
    signal.signal(SIGHUP, signal.SIG_IGN)  # as under nohup
    learner = LatticeActiveClassifier(2).run(lambda _: signal.raise_signal(SIGHUP) or 1, 5)
    assert len(learner.history_) == 5


def test_calls_that_have_not_begun_are_not_made_after_a_stop():
    def oracle(_):
        os.kill(os.getpid(), SIGINT)
        time.sleep(0.5)
        return 1

    learner = LatticeActiveClassifier(2)
    with pytest.raises(KeyboardInterrupt), ThreadPoolExecutor(1) as pool:
        learner.run(oracle, 30, executor=pool, batch_size=5)
    assert (len(learner.history_), len(learner.pending_)) == (1, 0)


def test_an_oracle_can_still_terminate_its_programs_and_read_their_status():
    def oracle(_):
        helper = subprocess.Popen(["sleep", "600"])
        helper.terminate()
        return f"{helper.wait()} {os.waitstatus_to_exitcode(os.system('exit 3'))}"

    assert LatticeActiveClassifier(2).run(oracle, 2).classes_.tolist() == ["-15 3"]
    with subprocess.Popen(["sleep", "0.1"]) as outside_a_call:
        assert os.getpgid(outside_a_call.pid) == os.getpgid(0)
