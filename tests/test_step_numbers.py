import json

import pytest
from step_numbers import RECORD, changed_without_a_version, measure


@pytest.mark.usefixtures("without_dagster")
def test_no_steps_numbers_change_without_its_version(tmp_path):
    recorded, measured = json.loads(RECORD.read_text()), measure(tmp_path)
    assert changed_without_a_version(recorded, measured) == [], "raise the version of the first of these steps"
    stamps = [{name: table["fingerprint"] for name, table in side.items()} for side in (recorded, measured)]
    assert stamps[0] == stamps[1], "record the numbers again: python tests/step_numbers.py"

    measured["ball_track"]["columns"]["x_px"][2] *= 1.01
    assert changed_without_a_version(recorded, measured) == ["ball_track.x_px"]
