"""Celery workers with Redis, Postgres and an S3 server. `.ci/servers` starts those on loopback."""

import os
import shutil
import subprocess
import uuid
from dataclasses import replace

import pandas as pd
import pytest
from clips import write_clip
from servers import THROUGHBALL, kill, running, wait_until
from upath import UPath

from benchmarks.cluster import busy_worker, differences, in_bucket
from throughball.orchestration.instance import cluster_environment, open_instance
from throughball.orchestration.liveness import runs_in_queue
from throughball.season_folder import SeasonFolder
from throughball.tables.store import Store
from throughball.tables.table import TEXT, Column
from throughball.tables.video_schemas import VIDEOS

needs_servers = pytest.mark.skipif(
    "THROUGHBALL_TEST_BROKER" not in os.environ, reason="needs servers: .ci/servers make test"
)


@pytest.fixture
def bucket():
    path = UPath(f"s3://tables-{uuid.uuid4().hex[:8]}", use_listings_cache=False)
    path.fs.mkdir(path.path)
    return path


@needs_servers
def test_two_workers_give_one_machines_tables_though_one_is_killed(finished_season, tmp_path):
    alone = shutil.copytree(finished_season, tmp_path / "alone")
    write_clip(alone / "videos/short & odd.mp4", [0])
    (alone / "videos/bad.mp4").write_text("no video")
    assert subprocess.run([THROUGHBALL, "run", alone]).returncode == 1
    season, url = in_bucket(alone, tmp_path / "shared")
    with (
        running("worker", season) as first,
        running("worker", season) as second,
        running("run", season, stderr=subprocess.PIPE) as run,
    ):
        wait_until(lambda: busy_worker([first, second], season))
        kill(busy_worker([first, second], season) or first)
        assert f"{url}/videos/bad.mp4: not a video" in run.communicate(timeout=400)[1]
        assert run.returncode == 1
    assert differences(str(alone / "output"), f"{url}/output") == []
    assert len(pd.read_parquet(f"{url}/output/passes")) >= 2
    assert os.environ["THROUGHBALL_TEST_DATABASE"] not in (season / ".throughball/dagster/dagster.yaml").read_text()


def test_a_worker_needs_the_settings_and_an_error_shows_no_password(season, cli):
    assert cli("worker", season)[0] == 2
    (season / "throughball.toml").write_text("[cluster]\nbroker = 'amqp://me:secret@127.0.0.1'\n")
    status, printed = cli("run", season)
    assert status == 2
    assert "cluster.broker" in printed
    assert "secret" not in printed


@needs_servers
def test_a_buckets_refusal_is_not_a_missing_part(bucket):
    Store(bucket / "output").write(VIDEOS, "a", VIDEOS.build(video="a"), "x")
    refused = Store(UPath(str(bucket), key="tests", secret="not the secret") / "output")
    for question in (
        lambda: refused.fingerprint(VIDEOS, "a"),
        lambda: refused.keys(VIDEOS),
        lambda: refused.read(VIDEOS, "a"),
    ):
        with pytest.raises(PermissionError, match=bucket.anchor.strip("/")):
            question()


@needs_servers
def test_an_upgrade_widens_the_parts_in_a_bucket(bucket):
    wider = replace(VIDEOS, columns=(*VIDEOS.columns, Column("weather", TEXT, "A later release's.")))
    Store(bucket / "output").write(VIDEOS, "z", VIDEOS.build(video="z"), "x")
    Store(bucket / "output").write(wider, "b", wider.build(video="b", weather="rain"), "y")
    rows = pd.read_parquet(str(bucket / "output/videos"))
    assert rows.weather.fillna("unknown").tolist() == ["rain", "unknown"]


@needs_servers
def test_the_broker_tells_how_many_runs_wait(tmp_path):
    (tmp_path / "source/videos").mkdir(parents=True)
    season = SeasonFolder(in_bucket(tmp_path / "source", tmp_path / "season")[0])
    with cluster_environment(season), open_instance(season) as instance:
        celery, queue = instance.run_launcher.celery, instance.run_launcher.default_queue
        before = runs_in_queue(instance)
        celery.send_task("anything", queue=queue, ignore_result=True)
        assert runs_in_queue(instance) == before + 1
        with celery.connection_for_write() as broker:
            broker.default_channel.queue_purge(queue)
