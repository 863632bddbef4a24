import math
import os
import signal
import subprocess
import sys

import psutil
import pytest
from PIL import Image

import paraph
from paraph.settings import load_settings
from tests.support.images import BLANK, saved
from tests.support.servers import eventually


@pytest.fixture
def files(tmp_path, person):
    for name, data in {"a.tif": person.genuine(), "b.tif": person.genuine(), "blank.png": saved(BLANK)}.items():
        (tmp_path / name).write_bytes(data)


def group_members(leader):
    def group(process):
        try:
            return os.getpgid(process.pid) if process.status() != psutil.STATUS_ZOMBIE else None
        except (psutil.Error, ProcessLookupError):
            return None

    return [process for process in psutil.process_iter() if group(process) == leader.pid]


@pytest.mark.usefixtures("files")
def test_verify_needs_no_servers_and_any_verdict_exits_0(cli):
    assert cli("verify", "a.tif", "--reference", "b.tif", "--json").records[0]["score"] > 0.5
    assert "no_signature" in cli("verify", "blank.png", "-r", "b.tif").stdout


@pytest.mark.usefixtures("files")
def test_a_bad_file_is_one_line_with_its_name_and_cause(cli, tmp_path):
    (tmp_path / "cut.tif").write_bytes((tmp_path / "a.tif").read_bytes()[:-60])
    (line,) = cli("verify", "cut.tif", "-r", "b.tif", status=1).stderr.splitlines()
    assert line.startswith("paraph: cut.tif: ")
    assert "cut short" in line


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("method", ["fused", "lr-bayes"])
def test_the_parts_that_explain_prints_add_up_to_the_score(cli, tmp_path, method):
    (record,) = cli("explain", "a.tif", "b.tif", "--method", method, "--out", "why.png", "--json").records
    assert 1 / (1 + math.exp(-sum(record["parts"].values()))) == pytest.approx(record["score"])
    assert len(Image.open(tmp_path / "why.png").getcolors(1 << 24)) > 100


def test_without_a_service_a_command_says_how_to_start_one(cli):
    assert "paraph up" in cli("status", status=1).stderr


def test_every_part_refuses_a_redis_that_evicts(cli, redis, redis_url, monkeypatch):
    monkeypatch.setenv("PARAPH_REDIS_URL", redis_url)
    redis.config_set("maxmemory-policy", "allkeys-lru")
    try:
        assert all("noeviction" in cli(part, status=1).stderr for part in ("worker", "intake", "sweeper"))
        celery = [sys.executable, "-m", "celery", "-A", "paraph_workers", "worker", "-Q", "match"]
        assert b"noeviction" in subprocess.run(celery, capture_output=True, timeout=60).stderr
    finally:
        redis.config_set("maxmemory-policy", "noeviction")


def test_the_demo_shows_verdicts_and_a_retry_and_leaves_no_process():
    demo = subprocess.Popen(
        [sys.executable, "-m", "paraph_workers", "demo"], stdout=subprocess.PIPE, text=True, start_new_session=True
    )
    output, _ = demo.communicate(timeout=240)
    assert demo.returncode == 0
    for word in (
        "accept",
        "reject",
        "no_signature",
        "high_value",
        "unknown_account",
        "copied_signature",
        "signer_removed",
    ):
        assert word in output
    assert group_members(demo) == []


def test_up_serves_jobs_keeps_its_data_private_and_stops_whole(cli, references, person):
    up = subprocess.Popen([sys.executable, "-m", "paraph_workers", "up", "--concurrency", "1"], start_new_session=True)
    try:
        eventually(lambda: len(group_members(up)) >= 5)
        client, home = paraph.Client(), load_settings().home
        client.enrol("acme", references, timeout=120)
        assert client.wait(client.submit("acme", person.genuine())).decision == "accept"
        assert "already running" in cli("up", status=1).stderr
        assert [path.stat().st_mode & 0o077 for path in (home, home / "redis", home / "redis.url")] == [0, 0, 0]
    finally:
        os.killpg(up.pid, signal.SIGINT)
        assert up.wait(60) == 0
    assert group_members(up) == []


def test_identify_searches_a_folder_and_evaluate_measures_it(cli, dataset):
    assert cli("identify", dataset / "009/genuine/00.tif", "--gallery", dataset, "--json").records[0]["name"] == "009"
    *_, overall = cli("evaluate", dataset, "--identify", "--identifier", "verifier", "--json").records
    assert (overall["set"], overall["signatures"]) == ("all", 24)
    assert overall["ranked_first"] >= overall["named_first"] > 80 > overall["strangers_named"]


@pytest.mark.parametrize(("name", "value"), [("PARAPH_METHOD", "turbo"), ("PARAPH_MAX_IN_FLIGHT", "0")])
def test_a_wrong_setting_is_named(cli, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert name in cli("status", status=1).stderr
