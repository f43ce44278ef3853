"""Every setting, with its default. docs/settings.md describes them."""

import tomllib
import unicodedata
import zoneinfo
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator
from pydantic_core import ErrorDetails

from throughball.errors import InputError, UsageError
from throughball.plumbing.files import read_text

SETTINGS_FILE = "throughball.toml"
Preset = Literal["default", "paper"]
ModelName = Literal[
    "passnet", "resbi", "trajectory", "trajectory_tuned", "trajectory_embeddings",
    "random", "most_frequent", "least_frequent",
]  # fmt: skip
RecogniserName = Literal["haar", "db3", "pca", "sift", "brisk", "two_step", "network"]


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or ".", path.expanduser()).absolute()


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


Key = Annotated[str, AfterValidator(_composed)]
"""A video's key. Keys hold accents composed, however the file's name or the settings spell them."""
ScenarioName = Annotated[str, Field(pattern=r"^\w[\w -]{0,59}$"), AfterValidator(_composed)]
SettingsPath = Annotated[Path, AfterValidator(_beside_settings)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Folders(Section):
    videos: str = "videos"
    events: Path = Path("events")
    annotations: Path = Path("annotations")
    ball: Path = Path("ball")
    output: str = "output"


class DetectorSettings(Section):
    weights: SettingsPath | None = None
    image_size: int = Field(default=1280, ge=32, le=4096, multiple_of=32)


class PaperDetector(DetectorSettings):
    image_size: int = Field(default=416, ge=32, le=4096, multiple_of=32)


class Inference(Section):
    precision: Literal["int8", "fp32"] = "int8"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int | None = Field(default=None, ge=1, le=256)
    runs: int | None = Field(default=None, ge=1, le=256)

    @property
    def cores(self) -> int:
        return self.threads or min(_cores(), 16)

    @property
    def parallel_runs(self) -> int:
        """One run keeps about four cores busy, and needs up to 2 GB."""
        import psutil

        limit = Path("/sys/fs/cgroup/memory.max")  # a container's
        memory = min(
            psutil.virtual_memory().total,
            int(text) if limit.exists() and (text := limit.read_text().strip()).isdigit() else 2**62,
        )
        return self.runs or max(min(_cores() // (self.threads or 4), memory // 2**31), 1)

    def shared_by(self, runs: int) -> "Inference":
        return self if self.threads or runs == 1 else self.model_copy(update={"threads": max(_cores() // runs, 1)})


def _cores() -> int:
    import cv2  # its count honours CPU affinity and container quotas

    return cv2.getNumberOfCPUs()


class Automation(Section):
    nightly: str = Field(default="0 2 * * *", pattern=r"^\S+( \S+){4}$")
    timezone: str = "UTC"

    @model_validator(mode="after")
    def _timezone_exists(self) -> Self:
        if self.timezone != "UTC" and self.timezone not in zoneinfo.available_timezones():
            raise ValueError("expected a time zone such as Europe/Rome")
        return self


class Cluster(Section):
    broker: str = Field(pattern=r"^(rediss?://|\$)")
    database: str = Field(pattern=r"^(postgres(ql)?(\+psycopg2)?://|\$)")
    workers: int = Field(default=2, ge=1, le=1000)


class EmbeddingSettings(Section):
    weights: SettingsPath | None = None


class PassSettings(Section):
    min_confidence: float | None = Field(default=None, gt=0, le=1)
    restarts: bool = True
    wide_only: bool = True
    model: str | None = Field(default=None, pattern=r"^\w+-[0-9a-f]{8}$")


class PitchSettings(Section):
    # The Laws allow 90 to 120 by 45 to 90 m. Youth pitches with full-size penalty areas are a little shorter.
    length_m: float = Field(default=105, ge=70, le=130)
    width_m: float = Field(default=68, ge=42, le=100)


class HyperParameters(Section):
    hidden: int | None = Field(default=None, ge=2, le=4096, multiple_of=2)
    window: int | None = Field(default=None, ge=2, le=1000)
    rate: float | None = Field(default=None, gt=0, le=1)


class Training(Section):
    models: tuple[ModelName, ...] = get_args(ModelName)
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**24)], ...] = Field(default=(0,), min_length=1, max_length=100)
    epochs: int = Field(default=11, ge=1, le=1000)
    batch_size: int = Field(default=16, ge=1, le=4096)
    stride: int = Field(default=3, ge=1)
    windows_per_epoch: int | None = Field(default=30_000, ge=1)
    passnet: HyperParameters = HyperParameters()
    resbi: HyperParameters = HyperParameters()


class Scenario(Section):
    train: tuple[Key, ...] = Field(min_length=1)
    test: tuple[Key, ...] = Field(min_length=1)


class ReportSettings(Section):
    footage: Literal["real", "rendered"] = "real"


class ExportSettings(Section):
    formats: tuple[Literal["csv", "sportscode", "soccernet", "vtt", "mp4"], ...] = (
        "csv",
        "sportscode",
        "soccernet",
        "vtt",
    )
    lead_s: float = Field(default=3, ge=0, le=600)
    lag_s: float = Field(default=2, ge=0, le=600)
    sequence_passes: int | None = Field(default=None, ge=2)
    show_pitch: bool = True


class BallSettings(Section):
    min_radius_px: int = Field(default=21, ge=3, le=500)
    max_radius_px: int = Field(default=24, ge=3, le=500)
    train: tuple[Key, ...] = ()
    draws: int = Field(default=10, ge=1, le=1000)
    recogniser: RecogniserName = "network"
    network_steps: int = Field(default=2000, ge=10, le=100_000)

    @property
    def radii_px(self) -> tuple[int, int]:
        return self.min_radius_px, self.max_radius_px

    @model_validator(mode="after")
    def _radii_are_in_order(self) -> Self:
        if self.min_radius_px > self.max_radius_px:
            raise ValueError("min_radius_px is above max_radius_px")
        return self


class PeriodFacts(Section):
    period: int = Field(ge=1, le=4)
    offset_s: float | None = None
    start_s: float = Field(default=0, ge=0)
    end_s: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _bounds_need_an_offset(self) -> Self:
        if self.offset_s is None and (self.start_s or self.end_s):
            raise ValueError("start_s and end_s need an offset_s")
        return self


class VideoFacts(Section):
    match: str | None = None
    periods: tuple[PeriodFacts, ...] = ()
    in_play_s: tuple[tuple[float, float], ...] = ()
    kits: dict[str, str] = {}
    pitch: PitchSettings | None = None

    @model_validator(mode="after")
    def _periods_need_a_match(self) -> Self:
        if self.periods and self.match is None:
            raise ValueError("periods need a match")
        if any(end_s <= start_s for start_s, end_s in self.in_play_s):
            raise ValueError("each of in_play_s is a kick-off and a later end")
        return self


class ProviderFiles(Section):
    name: Literal["statsbomb", "opta", "statsperform", "sportec", "datafactory", "impect", "metrica"]
    match: str = Field(min_length=1)
    files: dict[str, Path] = Field(min_length=1)


class Settings(Section):
    folders: Folders = Folders()
    detector: DetectorSettings = DetectorSettings()
    embeddings: EmbeddingSettings = EmbeddingSettings()
    inference: Inference = Inference()
    passes: PassSettings = PassSettings()
    pitch: PitchSettings = PitchSettings()
    videos: dict[Key, VideoFacts] = {}
    providers: tuple[ProviderFiles, ...] = ()
    training: Training = Training()
    scenarios: dict[ScenarioName, Scenario] = {}
    report: ReportSettings = ReportSettings()
    exports: ExportSettings = ExportSettings()
    automation: Automation = Automation()
    cluster: Cluster | None = None
    ball: BallSettings = BallSettings()
    paper_detector: PaperDetector = PaperDetector()

    def as_in_the_paper(self) -> "Settings":
        """The `paper` preset."""
        weights = self.paper_detector.weights
        if weights is None or weights.suffix.lower() != ".pt":
            raise UsageError(
                "The paper preset needs an Ultralytics .pt checkpoint in the setting paper_detector.weights"
            )
        return self.model_copy(
            update={
                "detector": self.paper_detector,
                "inference": self.inference.model_copy(update={"precision": "fp32"}),
                "passes": self.passes.model_copy(update={"restarts": False, "model": None}),
                "training": self.training.model_copy(update={"batch_size": 1, "stride": 1, "windows_per_epoch": None}),
            }
        )


def load_settings(path: Path) -> Settings:
    try:
        content = tomllib.loads(read_text(path, limit_mb=5))
    except InputError as error:
        raise UsageError(str(error)) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from error
    return parse_settings(content, str(path), path.parent)


def parse_settings(content: Mapping[str, Any], name: str, folder: Path) -> Settings:
    """`name` is for messages, and relative paths start at `folder`."""
    try:
        return Settings.model_validate(content, context=folder)
    except ValidationError as error:
        raise UsageError(f"{name}: {'; '.join(map(_problem, error.errors()))}") from error


def _problem(error: ErrorDetails) -> str:
    setting = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"{setting}: unknown setting"
    if setting.startswith("cluster"):  # its URLs hold passwords
        return f"{setting}: {error['msg']}"
    return f"{setting}: {error['msg']}, got {error['input']!r:.80}"
