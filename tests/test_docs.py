import re
import tomllib
from pathlib import Path

import pytest
from pydantic import BaseModel

from features.settings import Settings
from reports.table_reference import table_reference

DOCS = Path(__file__).parents[1] / "docs"


def test_the_table_reference_is_current():
    assert (DOCS / "tables.md").read_text() == table_reference()


def test_every_setting_is_documented():
    page = (DOCS / "settings.md").read_text()
    for section, value in Settings():
        for name in type(value).model_fields if isinstance(value, BaseModel) else [""]:
            assert f"`{section}.{name}" in page or (not name and f"`{section}`" in page)


@pytest.mark.parametrize("page", ["settings.md", "labels.md", "evaluation.md"])
def test_the_settings_in_the_docs_are_valid(page):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert examples
    assert all(Settings.model_validate(tomllib.loads(example)) != Settings() for example in examples)
