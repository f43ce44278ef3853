"""The command line: it parses and prints. Each command imports its own code, so that `--help` answers at once."""

import argparse
from importlib.metadata import version
from pathlib import Path

import throughball
from throughball.cli.printing import print_status, tell
from throughball.errors import PartlyFailedError, ThroughballError, UsageError, is_machine_fault


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        status: int = args.command(args)
    except PartlyFailedError:  # each failure was printed as it happened
        return 1
    except Exception as error:
        if not (isinstance(error, ThroughballError) or is_machine_fault(error)):
            raise
        tell("error", str(error) or type(error).__name__)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="throughball",
        description="Turn soccer video into Parquet tables of passes.",
        epilog="Exit status: 0 all done, 1 some input failed, 2 wrong usage or settings.",
    )
    parser.add_argument("--version", action="version", version=f"throughball {version('throughball')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    detect = commands.add_parser("detect", help="find the passes in any video, with no labels or set-up")
    detect.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="a video, or a folder of them")
    detect.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".parquet, .csv, .xml, .json, .vtt or .mp4"
    )
    detect.add_argument("--detector", type=Path, metavar="FILE", help="from train-detector, or an Ultralytics .pt")
    detect.add_argument("--settings", type=Path, metavar="FILE", help="a throughball.toml")
    detect.set_defaults(command=_detect)

    run = commands.add_parser("run", help="materialise, through Dagster, what is out of date in a season")
    run.add_argument("season", type=Path, metavar="SEASON", help="a folder that holds videos/")
    run.add_argument("--video", action="append", default=[], metavar="KEY", help="only this video; may be repeated")
    run.add_argument("--only", action="append", default=[], metavar="TABLE", help="only this table and what it needs")
    run.add_argument("--scenario", action="append", default=[], metavar="NAME", help="train only this scenario")
    run.add_argument("--retry", action="store_true", help="try failed videos again, though nothing has changed")
    run.set_defaults(command=_run)

    status = commands.add_parser("status", help="say what is done, out of date or failed, and why")
    status.add_argument("season", type=Path, metavar="SEASON")
    status.add_argument("--json", action="store_true")
    status.set_defaults(command=_status)

    worker = commands.add_parser("worker", help="take a season's runs on this machine, as one of a cluster")
    worker.add_argument("season", type=Path, metavar="SEASON")
    worker.set_defaults(command=_worker)

    ui = commands.add_parser("ui", help="serve Dagster's UI, with the sensor and the nightly schedule on")
    ui.add_argument("season", type=Path, metavar="SEASON")
    ui.add_argument("--host", default="127.0.0.1", help="default: %(default)s; the UI has no login")
    ui.add_argument("--port", type=_positive, default=3000, help="default: %(default)s")
    ui.set_defaults(command=_ui)

    review = commands.add_parser("review", help="serve the annotation and review page")
    review.add_argument("season", type=Path, metavar="SEASON")
    review.add_argument("--port", type=_whole, default=8050, help="default: %(default)s; 0 takes a free one")
    review.set_defaults(command=_review)

    for command in (run, status, ui, worker):
        command.add_argument(
            "--preset", choices=["default", "paper"], default="default", help="`paper` has its own tables"
        )

    train = commands.add_parser("train-detector", help="fit the detector to your own labelled frames")
    train.add_argument("data", type=Path, metavar="DATA.yaml", help="a data set in YOLO's layout")
    train.add_argument(
        "--out", type=Path, default=Path("detector.safetensors"), metavar="FILE", help="default: %(default)s"
    )
    train.add_argument("--steps", type=_positive, help="default: 1500, or 24000 from scratch")
    train.add_argument("--seed", type=_whole, default=0)
    train.add_argument("--from-scratch", action="store_true", help="don't start from the bundled detector")
    train.set_defaults(command=_train_detector)

    demo = commands.add_parser("demo", help="render a small season and run all of it")
    demo.add_argument("folder", nargs="?", type=Path, default=Path("demo"), metavar="DIR", help="default: %(default)s")
    demo.set_defaults(command=_demo)
    return parser


def _whole(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least}, got {text!r}")
    return int(text)


def _positive(text: str) -> int:
    return _whole(text, 1)


def _detect(args: argparse.Namespace) -> int:
    from throughball.api.detection import detect_settings, video_files
    from throughball.api.files import detect_to_file
    from throughball.plumbing.progress import progress_display

    settings, (files, strays) = detect_settings(args.settings, args.detector), video_files(args.videos)
    if strays:
        tell("info", f"Passed over {strays} of the files: not named like videos, or still downloading")
    with progress_display() as progress:
        return 0 if detect_to_file(files, args.out, settings, progress, tell) else 1


def _run(args: argparse.Namespace) -> int:
    season = throughball.Season(args.season, args.preset)
    season.run(videos=args.video, only=args.only, scenarios=args.scenario, retry=args.retry, tell=tell)
    return 0


def _status(args: argparse.Namespace) -> int:
    status = throughball.Season(args.season, args.preset).status()
    print_status(status, as_json=args.json)
    return int(status.has_failures)


def _worker(args: argparse.Namespace) -> int:
    from throughball.orchestration.servers import serve_as_worker
    from throughball.season_folder import SeasonFolder

    serve_as_worker(SeasonFolder(args.season, args.preset), tell)
    return 0


def _ui(args: argparse.Namespace) -> int:
    from throughball.orchestration.servers import serve_ui
    from throughball.season_folder import SeasonFolder

    serve_ui(SeasonFolder(args.season, args.preset), args.host, args.port, tell)


def _review(args: argparse.Namespace) -> int:
    from throughball.cli.review import review

    return review(args.season, args.port)


def _train_detector(args: argparse.Namespace) -> int:
    from throughball.cli.train_detector import train

    steps = args.steps or (24000 if args.from_scratch else 1500)
    return train(args.data, args.out, steps, args.seed, from_scratch=args.from_scratch)


def _demo(args: argparse.Namespace) -> int:
    from throughball.demo.folder import prepare_folder
    from throughball.demo.season import write_season
    from throughball.plumbing.progress import progress_display

    prepare_folder(args.folder)
    tell(
        "info", f"Rendering a season in {args.folder}. Afterwards, `throughball ui {args.folder}` shows it in Dagster."
    )
    with progress_display() as progress:
        write_season(args.folder, progress)
    throughball.Season(args.folder).run(tell=tell)
    return 0
