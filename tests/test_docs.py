import re
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from pydantic import BaseModel

from throughball.settings import Settings
from throughball.steps.table_reference import table_reference

DOCS = Path(__file__).parents[1] / "docs"


def test_the_table_reference_is_current():
    assert (DOCS / "tables.md").read_text() == table_reference()


def test_every_setting_is_documented():
    page = (DOCS / "settings.md").read_text()
    for section, value in Settings():
        for name in type(value).model_fields if isinstance(value, BaseModel) else [""]:
            assert f"`{section}.{name}" in page or (not name and f"`{section}`" in page)


@pytest.mark.parametrize(
    "page", ["settings.md", "labels.md", "evaluation.md", "ball.md", "passes.md", "cluster.md", "exports.md"]
)
def test_the_settings_in_the_docs_are_valid(page):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert examples
    assert all(Settings.model_validate(tomllib.loads(example)) != Settings() for example in examples)


@pytest.mark.parametrize(
    "example", re.findall(r"```python\n(.*?)```", table_reference(), re.DOTALL), ids=lambda text: text.split()[1]
)
def test_the_readers_examples_count_the_passes(example, finished_season, monkeypatch):
    monkeypatch.chdir(finished_season)
    exec(example, names := {})
    assert names["counts"] == pd.read_parquet("output/videos").set_index("video").passes.to_dict()
