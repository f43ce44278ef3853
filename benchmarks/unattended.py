"""Kills, scale and a long review: `python -m benchmarks.unattended {kills,scale,review} SCRATCH_FOLDER`."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import dagster as dg
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import throughball
from benchmarks.cluster import differences
from benchmarks.footage import joined, looped
from benchmarks.timing import THROUGHBALL, served, timed
from throughball.features.video.encode import write_video
from throughball.orchestration import sensor
from throughball.orchestration.instance import open_instance
from throughball.season_folder import SeasonFolder
from throughball.steps.catalogue import MADE_BY
from throughball.steps.video import Video
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.pass_schemas import BASE_PASSES, BASE_SHOTS
from throughball.tables.track_schemas import BALL_TRACK

KILLS, VIDEOS = 20, 760


def kills(scratch: Path) -> None:
    """Each trial starts with no tables or with stale ones, is killed at a random moment, and is run again."""
    clean, season, rng, seen = scratch / "clean", scratch / "killed", random.Random(0), Counter()
    for root in (clean, season):
        shutil.rmtree(root, ignore_errors=True)
        (root / "videos").mkdir(parents=True)
        for seconds in (8, 5):
            (root / f"videos/{seconds}.mp4").symlink_to(looped(joined(scratch), seconds))
    length_s, finished = timed("A clean run", THROUGHBALL, "run", clean), threading.Event()

    def read_on() -> None:
        while not finished.wait(0.02):
            for table, key in (
                ("frames", ["video", "frame"]),
                ("embeddings", ["video", "frame"]),
                ("passes", "pass_id"),
            ):
                try:
                    if (season / "output" / table / "schema.parquet").exists():
                        seen[
                            "doubled" if pd.read_parquet(season / "output" / table).duplicated(key).any() else "whole"
                        ] += 1
                except Exception as error:
                    seen[repr(error)[:80]] += 1

    for trial in range(KILLS):
        shutil.rmtree(season / ".throughball", ignore_errors=True)
        shutil.rmtree(season / "output", ignore_errors=True)
        if trial % 2:  # parts without a fingerprint, which the run must replace under the reader's eyes
            shutil.copytree(clean / "output", season / "output")
            for part in season.glob("output/*/part-5.parquet"):
                pq.write_table(pq.read_table(part).replace_schema_metadata(None), part)
        finished.clear()
        (reader := threading.Thread(target=read_on)).start()
        with subprocess.Popen(
            [THROUGHBALL, "run", season], stdout=subprocess.DEVNULL, start_new_session=True
        ) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(0.15, 0.8 if trial % 2 else 1) * length_s)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        rerun = subprocess.run([THROUGHBALL, "run", season], stdout=subprocess.DEVNULL)
        finished.set()
        reader.join()
        differing = differences(str(clean / "output"), str(season / "output"))
        print(
            f"{trial + 1}: killed {process.returncode < 0}, rerun's status {rerun.returncode}, differing {differing}",
            flush=True,
        )
    print(f"The reader's reads: {dict(seen)}")


def scale(scratch: Path) -> None:
    shutil.rmtree(season := scratch / "scale", ignore_errors=True)

    def write(number: int, shade: int) -> None:
        write_video(
            season / f"videos/{number:03}.mp4",
            [(0, np.full((36, 64, 3), (number % 90, shade, number // 90), np.uint8))],
            5,
        )

    for number in range(VIDEOS):
        write(number, 150)
    print(f"{timed(f'The first run of {VIDEOS} videos', THROUGHBALL, 'run', season) / VIDEOS:.2f} s a video")
    timed("status", THROUGHBALL, "status", season)
    with open_instance(SeasonFolder(season)) as instance:
        runs, cursor = instance.get_runs_count(), None
        timed("run, nothing to do", THROUGHBALL, "run", season)
        print(f"It launched {instance.get_runs_count() - runs} runs")
        for name in ("first", "second", "idle", "after a change", "once that has settled"):
            if name == "after a change":
                write(123, 200)
            start = time.perf_counter()
            result = sensor.tick(
                SeasonFolder(season, hashes_large_files=False),
                dg.build_sensor_context(instance, cursor),
                owns_instance=True,
            )
            cursor, asked = result.cursor, [request.partition_key for request in result.run_requests or ()]
            print(f"Sensor tick, {name}: {time.perf_counter() - start:.2f} s, asks for {asked}")
        timed("run, one video changed", THROUGHBALL, "run", season)
        print(f"It launched {[run.tags.get('dagster/partition', run.job_name) for run in instance.get_runs()[:-runs]]}")


def review(scratch: Path) -> None:
    """Two hours of real footage. To save the wait, its `frames` and `detections` are those of a minute, repeated."""
    from playwright.sync_api import sync_playwright

    shutil.rmtree(root := scratch / "review", ignore_errors=True)
    (root / "videos").mkdir(parents=True)
    minute, repeats = joined(scratch, seconds=60), 120
    (root / "videos/video.mp4").symlink_to(looped(minute, 60 * repeats))
    video, decoded = Video(SeasonFolder(root), "video"), throughball.detect(minute, progress=False)
    frames = decoded.frames
    steps = {
        "frame": len(frames),
        "camera_shot": frames.camera_shot.max() + 1,
        "time_s": 60,
        "picture_s": 60,
        "until_s": 60,
    }
    for table in (FRAMES, DETECTIONS):
        rows = decoded.table(table.name).assign(video="video")
        later = (
            rows.assign(**{name: rows[name] + step * n for name, step in steps.items() if name in rows})
            for n in range(repeats)
        )
        video.made[table] = pa.Table.from_pandas(pd.concat(later), table.schema, preserve_index=False)
    for step in (MADE_BY[BALL_TRACK], MADE_BY[BASE_PASSES], MADE_BY[BASE_SHOTS]):
        video.made.update(step.function(video, list(step.outputs)))
    for table, made in video.made.items():
        video.write(table, made, "made up")
    with served("review", root) as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(url)
        page.wait_for_function(
            "() => document.querySelector('#rows tr') && document.querySelector('video').readyState >= 2"
        )
        print(f"{page.locator('#rows tr').count()} rows and the first picture in {time.perf_counter() - start:.2f} s")
        start = time.perf_counter()
        page.keyboard.press("a")
        page.wait_for_function("() => document.querySelector('#saved').textContent === 'Saved'")
        print(f"One key accepted and saved a proposal in {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    {"kills": kills, "scale": scale, "review": review}[sys.argv[1]](Path(sys.argv[2]).absolute())
