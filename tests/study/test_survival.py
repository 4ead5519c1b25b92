"""Real processes, real signals and a real cluster."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from hypsim.errors import HypsimError
from hypsim.machine import cores
from hypsim.study.loading import load_results
from hypsim.study.runner import run_scenario
from tests.study.support import MODEL, csv, probe_scenario, run, spawn, started, wait_for, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals and resource limits")
two_cores = pytest.mark.skipif(cores() < 2, reason="one core runs no workers")


def stored():
    try:
        return len(load_results("out").table)
    except HypsimError:
        return 0


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def assert_resumes():
    """The store is whole, and finishing it repeats no stored task and changes no number."""
    with closing(sqlite3.connect("out/results.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    missing, before = load_results("out").unfinished, len(started())
    run()
    assert 0 < len(started()) - before == missing
    run(out="undisturbed")
    assert csv() == csv("undisturbed")


@two_cores
@pytest.mark.parametrize(("sent", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_signal_loses_no_finished_task_and_leaves_no_worker(sent, status):
    probe_scenario(range(6))
    order = write("hang", "at-5")
    slow = os.environ | {"PROBE_SECONDS": "0.06"}
    with spawn("run", "study.toml", "--out=out", "--jobs=2", env=slow, process_group=0) as driver:
        try:
            wait_for(lambda: stored() == 5 and len(started()) == 6)
            assert "in use by another run" in run(status=2)
            # A terminal sends Ctrl-C to the workers too.
            (os.killpg if sent == "SIGINT" else os.kill)(driver.pid, getattr(signal, sent))
            assert driver.wait(30) == status
        finally:
            driver.kill()
        wait_for(lambda: not any(alive(pid) for _, pid in started()), 30)
        assert "Traceback" not in driver.stderr.read()
    order.unlink()
    assert stored() == 5
    assert_resumes()


def test_kills_in_the_middle_of_a_write_leave_a_whole_store():
    probe_scenario(range(4), "replicas = 1000")
    for enough in (1, 1200):
        with spawn("run", "study.toml", "--out=out", "--jobs=1") as driver:
            wait_for(lambda enough=enough: len(started()) >= enough)
            while not Path("out/results.db-journal").exists() and driver.poll() is None:
                time.sleep(0)
            driver.kill()
    assert_resumes()


def test_ctrl_c_with_no_workers_keeps_even_the_tasks_of_the_last_batch():
    probe_scenario(range(4))
    order = write("hang", "at-3")
    with spawn("run", "study.toml", "--out=out", "--jobs=1") as driver:
        wait_for(lambda: len(started()) == 4)
        driver.send_signal(signal.SIGINT)
        assert driver.wait(30) == 130
    order.unlink()
    assert stored() == 3


def test_a_full_disk_stops_the_run_and_spoils_nothing():
    import resource

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))

    probe_scenario(range(4), "replicas = 1000")
    with spawn("run", "study.toml", "--out=out", "--jobs=1", preexec_fn=fill_disk) as driver:
        message = driver.stderr.read()
    assert driver.returncode == 1
    assert "free space" in message
    assert "Traceback" not in message
    assert stored() > 0
    assert_resumes()


@two_cores
def test_a_dead_worker_is_replaced_and_only_its_killer_fails():
    probe_scenario(range(40))
    write("die once", "at-1")
    order = write("die", "at-25")
    results = run_scenario("study.toml", "out", jobs=2)
    assert [failure["x"] for failure in results.failures] == [25]
    assert "SIGKILL" in results.failures[0]["cause"]
    assert len(results.table) == 39
    order.unlink()
    assert_resumes()


def networked_scenario():
    """Real networks, a plugin file, an input file and exports."""
    write("10", "in.txt")
    path = probe_scenario([1, 2], f"replicas = 3\nexport = ['edge']\n{MODEL}")
    observables = '{ type = "probe", path = "in.txt" }, { type = "mean_degree" }'
    write(path.read_text().replace('{ type = "probe" }', observables))
    run(out="serial")


def assert_like_serial(folder):
    assert csv(folder) == csv("serial")
    name = "networks/x=2,replica=2.edge"
    assert Path(folder, name).read_bytes() == Path("serial", name).read_bytes()


def test_local_workers_and_any_executor_give_the_serial_table():
    networked_scenario()
    run_scenario("study.toml", "local", jobs=2)
    assert_like_serial("local")
    with ThreadPoolExecutor(3) as executor:
        run_scenario("study.toml", "threads", executor=executor)
    assert_like_serial("threads")


# Python runs it first in each process. It stands in for a worker's lack of a shared disk, and
# stops dask's address discovery, which aims at a public address, before anything is sent.
GUARD = """
import os
import sys


def guard(event, arguments):
    if event in ("socket.connect", "socket.bind"):
        banned = isinstance(arguments[1], tuple) and arguments[1][0] != "127.0.0.1"
    else:
        hidden = os.environ.get("HIDDEN_FILES", "").split()
        banned = event == "open" and str(arguments[0]) .startswith(tuple(hidden))
    if banned and arguments[1] != ("::1", 0):  # urllib3 binds this to look for IPv6.
        with open(os.environ["PROBE_FOLDER"] + "/banned", "a") as log:
            print(event, arguments, file=log)
        raise RuntimeError(f"{event} {arguments}")


sys.addaudithook(guard)
"""


def test_a_dask_cluster_gives_the_serial_table(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    networked_scenario()
    write(GUARD, "guard/sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "guard"), prepend=os.pathsep)
    Path("remote").mkdir()
    hidden = {"HIDDEN_FILES": " ".join(str(tmp_path / name) for name in ("in.txt", "cluster"))}
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    servers = []

    def serve(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *local]
        options = {"cwd": "remote", "env": os.environ | hidden, "stderr": subprocess.DEVNULL}
        servers.append(subprocess.Popen(command, **options))

    try:
        serve("scheduler", "--port=0", "--scheduler-file=address.json")
        announced = Path("remote/address.json")
        wait_for(lambda: announced.exists() and announced.read_text().endswith("}"))
        address = json.loads(announced.read_text())["address"]
        serve("worker", address, "--nthreads=2", "--no-nanny", "--local-directory=.")
        with spawn("run", "study.toml", "--out=cluster", "--scheduler", address) as driver:
            try:
                _, message = driver.communicate(timeout=240)
            finally:
                driver.kill()
        assert driver.returncode == 0, message
    finally:
        for server in servers:
            server.kill()
            server.wait()
    assert_like_serial("cluster")
    assert {pid for _, pid in started()[6:]} == {servers[1].pid}
    assert not Path("banned").exists()
