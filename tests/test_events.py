import json
import shutil

import pandas as pd
import pytest

from throughball.errors import InputError
from throughball.features.events.sources import find_event_sources
from throughball.features.events.wyscout import read_wyscout
from throughball.season_folder import SeasonFolder
from throughball.settings import ProviderFiles
from throughball.steps import events as step
from throughball.tables.event_schemas import EVENTS
from throughball.tables.table import note_of

OPEN_PLAY_PASSES = {
    "2576322": [509, 513], "2576136": [423, 413], "2576084": [415, 312], "2576175": [475, 464],
    "2576132": [436, 418], "2499773": [395, 377], "5154199": [541, 489],
}  # fmt: skip


def v2(number=1, **changes):
    event = {"id": number, "matchId": 7, "matchPeriod": "1H", "eventSec": 2.25 * number, "eventName": "Pass"}
    return event | {"subEventName": "Simple pass", "teamId": 1, "playerId": 5, "tags": [{"id": 1801}]} | changes


def v3(number=1, **changes):
    event = {"id": number, "matchId": 7, "matchPeriod": "2H", "matchTimestamp": "00:45:02.010"}
    return (
        event | {"type": {"primary": "pass"}, "player": {"id": 0, "name": None}, "pass": {"accurate": False}} | changes
    )


def at(x, y):
    return {"x": x, "y": y}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "m.json").write_text(content if isinstance(content, str) else json.dumps(content))
        return read_wyscout({"event_data": tmp_path / "m.json"})

    return read


def test_pass_counts_in_every_real_layout(real_data):
    sources = find_event_sources(real_data / "events", ())
    events = pd.concat(source.read().to_pandas() for source in sources)
    passes = events[events.kind == "pass"]
    counted = passes[~passes.is_restart | (passes.provider == "statsbomb")].groupby(["match_id", "period"]).size()
    assert {match: counted[match].tolist() for match in set(passes.match_id)} == OPEN_PLAY_PASSES | {
        "15986": [618, 530]
    }
    assert passes.team.notna().all()
    assert passes.player.notna().mean() > 0.98
    assert not events.player.dropna().str.contains("\\", regex=False).any()
    assert (events.groupby(["match_id", "period"]).period_s.min() < 10).all()
    assert passes.x_pct.dropna().between(-1, 101).all()
    assert passes[passes.subtype == "Goal kick"].x_pct.isna().all()
    assert passes[passes.subtype != "Goal kick"].x_pct.isna().mean() < 0.001


def test_a_provider_named_in_the_settings(real_data, tmp_path):
    files = {"event_data": "a.json", "lineup_data": "b.json"}
    for name, original in zip(files.values(), ("event", "lineup"), strict=True):
        shutil.copy(real_data / f"events/statsbomb_15986_{original}.json", tmp_path / name)
    (source,) = find_event_sources(tmp_path, (ProviderFiles(name="statsbomb", match="final", files=files),))
    assert set(source.read()["match_id"].to_pylist()) == {"final"}


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (v2(), {"kind": "pass", "is_restart": False, "completed": True, "period_s": 2.25, "player_id": "5"}),
        (v2(eventName=3, subEventName=36), {"kind": "pass", "is_restart": True, "subtype": "Throw in"}),
        (v2(eventName="Free Kick", subEventName="Penalty"), {"kind": "shot", "completed": None}),
        (v2(playerId=0, matchPeriod="E2"), {"player_id": None, "period": 4}),
        (v2(positions=[{"x": "31", "y": "46"}]), {"x_pct": 31, "y_pct": 46, "end_x_pct": None}),
        (v2(matchPeriod="2H", eventSec=2703.5), {"period": 2, "period_s": 3.5}),
        (v3(), {"period": 2, "period_s": 2.01, "completed": False, "player_id": None}),
        (v3(matchPeriod="1E", matchTimestamp="01:30:04.500"), {"period": 3, "period_s": 4.5}),
        (v3(type={"primary": "free_kick", "secondary": ["shot"]}), {"kind": "shot", "is_restart": True}),
        (v2(eventName="Shot", tags=[{"id": 102}]), {"kind": "other", "subtype": "own_goal"}),
        (v3(type={"primary": "own_goal", "secondary": ["shot"]}), {"kind": "other", "subtype": "own_goal"}),
        (v2(eventName=3, subEventName=34, positions=[at(0, 0), at(60, 40)]), {"x_pct": None, "end_x_pct": 60}),
        (v2(eventName=3, subEventName=34, positions=[at(100, 100)]), {"x_pct": None, "y_pct": None}),
        (v2(eventName=3, subEventName=30, positions=[at(100, 100), at(0, 0)]), {"y_pct": 100, "end_y_pct": None}),
        (v2(positions=[at(100, 0), at(100, 100)]), {"x_pct": 100, "end_x_pct": None}),
        (v2(positions=[at(float("nan"), 5), at(500, 5)]), {"y_pct": None, "end_y_pct": None}),
        (v3(location=at(3, 50), **{"pass": {"endLocation": at(0, 0)}}), {"x_pct": 3, "end_x_pct": None}),
        (v3(type={"primary": "interception"}), {"kind": "other"}),
    ],
)
def test_one_quirk(event, expected, read):
    assert expected.items() <= read([event]).to_pylist()[0].items()


def test_null_roster_entries_and_escaped_accents(read):
    players = {"1": [None, {"player": None}, {"player": {"wyId": 5, "shortName": "I. Konat\\u00e9"}}]}
    assert read({"events": [v2()], "players": players, "teams": {"1": None}})["player"][0].as_py() == "I. Konaté"


@pytest.mark.parametrize(
    ("odd", "remark"),
    [
        (v2(), "event id 1 is left out: another event has the same id"),
        (v2(2, eventSec="soon"), "event 2 is left out: Expected `float | null`, got `str` - at `$.eventSec`"),
        (v2(2, matchPeriod="3H"), "event id 2 is left out: expected a `matchPeriod`"),
        (v2(2, eventSec=1e12), "event id 2 is left out: its time is not within 3 hours"),
        (None, "event 2 is left out: Expected `object`"),
    ],
)
def test_one_odd_event_is_reported_and_the_rest_are_read(odd, remark, read):
    events = read([v2(), odd, v2(3)])
    assert events["event_id"].to_pylist() == ["1", "3"]
    assert note_of(events).startswith(remark)


def test_a_stray_time_does_not_move_its_period_and_remarks_are_few(read):
    half = [v2(n, matchPeriod="2H", eventSec=2700 + n) for n in range(1, 41)]
    events = read([*half, v2(50, matchPeriod="2H", eventSec=0), *[None] * 20])
    assert events["period_s"].to_pylist() == list(range(1, 41))
    assert note_of(events).splitlines()[10:] == ["11 more events are left out"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([v2(), v2(2, matchPeriod="3H"), v2(3, matchPeriod="3H")], "most of its events .* id 2 .*matchPeriod"),
        ([], "holds no events"),
        ('[{"id": 1, "matchId"', "cut short"),
        ('{"events": [], "x": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=range(4),
)
def test_a_bad_file_is_named(content, message, read):
    with pytest.raises(InputError, match=rf"m\.json.*{message}"):
        read(content)


def test_the_season_reads_each_file_once_and_outlives_a_bad_one(cli, tmp_path):
    for folder in ("videos", "events"):
        (tmp_path / folder).mkdir()

    def write(name, events):
        (tmp_path / "events" / name).write_text(json.dumps(events))

    def matches():
        return pd.read_parquet(tmp_path / "output/events").match_id.sort_values().tolist()

    write("a.json", [v2()])
    write("season.json", [v2(), v2(2, matchId=8)])
    assert cli("run", tmp_path)[0] == 0
    assert matches() == ["7", "8"]
    parsed = tmp_path / ".throughball/parsed/events/part-season.parquet"
    parsed_at = parsed.stat().st_mtime_ns

    write("a.json", {"error": "quota"})
    write("z.json", [v2(3, matchId=8)])
    for _ in range(2):
        status, printed = cli("run", tmp_path)
        assert status == 1
        assert "a.json" in printed
        assert "z.json: period 1 of match 8 is also in" in printed
    assert matches() == ["7", "8"]
    assert parsed.stat().st_mtime_ns == parsed_at


def test_remarks_name_their_file_and_an_emptied_file_keeps_its_events(tmp_path):
    (tmp_path / "events").mkdir()
    file, kick_off = tmp_path / "events/a.xml", "<KickOff GameSection='firstHalf' TeamLeft='H'><Play/></KickOff>"
    event = f"<Event EventId='1' EventTime='2024-01-01T15:00:00Z'>{kick_off}</Event>"
    file.write_text(f"<PutDataRequest>{event}<Event/></PutDataRequest>")

    def refreshed():
        season = SeasonFolder(tmp_path)
        assert step.is_stale(season)
        step.refresh(season)
        return len(season.store.read_all(EVENTS)), step.problems(season), step.remarks(season)

    assert refreshed() == (1, [], [f"{file}: event 2 is left out: Object missing required field `EventId`"])
    file.write_text("")
    count, (problem,), (remark,) = refreshed()
    assert (count, "last good events stay" in problem, "`providers`" in remark) == (1, True, True)
    file.unlink()
    assert refreshed() == (0, [], [])


def test_a_match_in_the_settings_that_has_no_events_gets_a_warning(tmp_path):
    (tmp_path / "events").mkdir()
    (tmp_path / "events/a.json").write_text(json.dumps([v2(matchId=2576322)]))
    (tmp_path / "throughball.toml").write_text("videos.a.match = '2576332'\nvideos.b.match = '2576322'")
    step.refresh(SeasonFolder(tmp_path))
    assert step.remarks(SeasonFolder(tmp_path)) == [
        "video 'a': no event file has the match '2576332' that the settings name; the nearest ids are 2576322"
    ]
