"""Every setting, with its default. docs/settings.md describes them."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator

from features.errors import InputError, UsageError
from features.files import read_text

SETTINGS_FILE = "throughball.toml"


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or ".", path.expanduser()).absolute()


Place = Annotated[Path, AfterValidator(_beside_settings)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Folders(Section):
    videos: Path = Path("videos")
    events: Path = Path("events")
    annotations: Path = Path("annotations")
    output: Path = Path("output")


class DetectorSettings(Section):
    weights: Place | None = None
    image_size: int = Field(default=1280, ge=32, le=4096, multiple_of=32)


class Inference(Section):
    precision: Literal["int8", "fp32"] = "int8"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int | None = Field(default=None, ge=1, le=256)

    @property
    def cores(self) -> int:
        import cv2  # its count honours CPU affinity and container quotas

        return self.threads or min(cv2.getNumberOfCPUs(), 16)


class EmbeddingSettings(Section):
    weights: Place | None = None


class PassSettings(Section):
    min_confidence: float | None = Field(default=None, gt=0, le=1)
    restarts: bool = True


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

    @model_validator(mode="after")
    def _periods_need_a_match(self) -> Self:
        if self.periods and self.match is None:
            raise ValueError("periods need a match")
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
    videos: dict[str, VideoFacts] = {}
    providers: tuple[ProviderFiles, ...] = ()


def load_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(read_text(path, limit_mb=5)), context=path.parent)
    except InputError as error:
        raise UsageError(str(error)) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from error
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, e['loc']))}: "
            + ("unknown setting" if e["type"] == "extra_forbidden" else f"{e['msg']}, got {e['input']!r:.80}")
            for e in error.errors()
        )
        raise UsageError(f"{path}: {'; '.join(problems)}") from error
