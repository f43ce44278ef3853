"""Each provider's reader against counts taken straight from a real file, which kloppy installs, and on made files."""

import json
import random
import re
import shutil
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest

from throughball.errors import InputError
from throughball.features.events.sources import find_event_sources, survey_events
from throughball.settings import ProviderFiles
from throughball.tables.table import note_of

FILES = Path(find_spec("kloppy").origin).parent / "tests/files"
REAL = {
    "wyscout v2": {"event_data": "wyscout_events_v2.json"},
    "wyscout v3": {"event_data": "wyscout_events_v3.json"},
    "statsbomb": {"event_data": "statsbomb_event.json", "lineup_data": "statsbomb_lineup.json"},
    "opta": {"f7_data": "opta_f7.xml", "f24_data": "opta_f24.xml"},
    "statsperform json": {"ma1_data": "statsperform_event_ma1.json", "ma3_data": "statsperform_event_ma3.json"},
    "statsperform xml": {"ma1_data": "statsperform_event_ma1.xml", "ma3_data": "statsperform_event_ma3.xml"},
    "sportec": {"event_data": "sportec_events.xml", "meta_data": "sportec_meta.xml"},
    "datafactory": {"event_data": "datafactory_events.json"},
    "impect": {
        "event_data": "impect_events.json",
        "lineup_data": "impect_lineups.json",
        "squads_data": "impect_squads.json",
        "players_data": "impect_players.json",
    },
    "metrica": {"event_data": "metrica_events.json", "meta_data": "epts_metrica_metadata.xml"},
}


def load(name):
    return json.loads((FILES / name).read_bytes())


# Each of these yields (period, kind, is_restart) for the passes and shots of a raw file.


def count_wyscout_v2():
    for event in load("wyscout_events_v2.json")["events"]:
        if event["eventName"] in (3, 8, 10):
            is_shot = event["eventName"] == 10 or event["subEventName"] in (33, 35)
            yield int(event["matchPeriod"][0]), "shot" if is_shot else "pass", event["eventName"] == 3


def count_wyscout_v3():
    for event in load("wyscout_events_v3.json")["events"]:
        primary = event["type"]["primary"]
        if (event["pass"] or event["shot"]) and primary not in ("interception", "fairplay"):
            yield int(event["matchPeriod"][0]), "shot" if event["shot"] else "pass", primary not in ("pass", "shot")


def count_statsbomb():
    for event in load("statsbomb_event.json"):
        for kind in {"pass", "shot"} & set(event):
            how = event[kind].get("type", {}).get("name")
            yield event["period"], kind, how not in (None, "Open Play", "Recovery", "Interception")


def count_opta_codes(events):
    for period, code, qualifiers in events:
        if code in (1, 2):
            yield period, "pass", bool(qualifiers & {5, 6, 107, 124, 279})
        elif code in (13, 14, 15, 16) and 28 not in qualifiers:
            yield period, "shot", bool(qualifiers & {9, 26})


def count_opta():
    return count_opta_codes(
        (int(event.get("period_id")), int(event.get("type_id")), {int(q.get("qualifier_id")) for q in event})
        for event in ElementTree.parse(FILES / "opta_f24.xml").iter("Event")
    )


def count_statsperform():
    return count_opta_codes(
        (event["periodId"], event["typeId"], {q["qualifierId"] for q in event.get("qualifier", [])})
        for event in load("statsperform_event_ma3.json")["liveData"]["event"]
    )


def count_sportec():
    for event in ElementTree.parse(FILES / "sportec_events.xml").iter("Event"):
        for tag, kind in (("Play", "pass"), ("ShotAtGoal", "shot")):
            if event.find(f".//{tag}") is not None:
                yield 1 + (event.get("EventTime") > "2020-06-05T21:30"), kind, event.find(tag) is None


def count_impect():
    for event in load("impect_events.json"):
        if (event["pass"] or event["shot"]) and event["actionType"] != "CLEARANCE":
            yield event["periodId"], "shot" if event["shot"] else "pass", event["actionType"] not in ("PASS", "SHOT")


COUNTS = {
    "wyscout v2": count_wyscout_v2, "wyscout v3": count_wyscout_v3, "statsbomb": count_statsbomb, "opta": count_opta,
    "statsperform json": count_statsperform, "statsperform xml": count_statsperform, "sportec": count_sportec,
    "impect": count_impect,
}  # fmt: skip


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """Each provider's events, from files that are dropped into a folder with no setting."""
    tables = {}
    for name, files in REAL.items():
        folder = tmp_path_factory.mktemp("events")
        for file in files.values():
            shutil.copy(FILES / file, folder)
        (source,), unused = survey_events(folder, ())
        assert (source.provider, unused) == (name.split()[0], {})
        tables[name] = source.read().to_pandas()
    return tables


@pytest.mark.parametrize("name", COUNTS)
def test_passes_restarts_and_shots_of_each_period_are_the_providers_own(name, real):
    ours = real[name][real[name].kind != "other"]
    assert Counter(zip(ours.period, ours.kind, ours.is_restart, strict=True)) == Counter(COUNTS[name]())


def test_datafactorys_counts_are_those_of_its_summary(real):
    match, events = load("datafactory_events.json"), real["datafactory"]
    total = {
        name: figures["homeQty"] + figures["awayQty"]
        for name, figures in match["summary"].items()
        if "homeQty" in figures
    }
    passes, restarts = events[events.kind == "pass"], events[events.is_restart].subtype.value_counts()
    completed = total["correctPasses"] - total["assists"]  # the summary adds each assist to its player's passes
    assert passes.completed.value_counts().to_dict() == {True: completed, False: total["incorrectPasses"]}
    assert (restarts.corner_kick, restarts.throw_in) == (total["cornerKicks"], len(match["incidences"]["throwIn"]))
    assert restarts.goal_kick == len(match["incidences"]["goalkick"])
    assert restarts.kick_off == 2 + len(match["incidences"]["goals"])
    assert 0 < restarts.free_kick <= total["fouls"] + total["offsides"]
    halves = Counter(shot["t"]["half"] for shot in match["incidences"]["shots"].values() if shot["type"] != 10)
    assert Counter(events[events.kind == "shot"].period) == halves


def test_metricas_counts_are_its_own_and_a_tackle_is_no_pass(real):
    raw, events = load("metrica_events.json")["data"], real["metrica"]
    types = Counter((event["period"], event["type"]["name"]) for event in raw)
    for name, kind in (("PASS", "pass"), ("SHOT", "shot")):
        own = events[(events.type == name) & (events.kind == kind)]
        assert Counter(own.period) == {period: types[period, name] for period in (1, 2)}
    goal_kicks = sum("GOAL KICK" in json.dumps(event["subtypes"]) for event in raw)
    assert events.is_restart.sum() == types[1, "SET PIECE"] + types[2, "SET PIECE"] + goal_kicks
    assert set(events[events.subtype.isin(["THEFT", "CLEARANCE", "END HALF"])].kind) == {"other"}


def test_metricas_sample_sheet(real_data, tmp_path):
    shutil.copy(real_data / "tracking/metrica_game1.raw_events.csv", tmp_path)
    events = find_event_sources(tmp_path, ())[0].read().to_pandas()
    assert (events.completed.eq(True).sum(), (events.subtype == "own_goal").sum()) == (799, 1)
    assert events[events.kind == "shot"].x_pct.min() > 50


@pytest.mark.parametrize("name", REAL)
def test_each_period_starts_at_0_and_each_team_attacks_towards_100(name, real):
    events = real[name]
    passes, shots = events[events.kind == "pass"], events[events.kind == "shot"]
    assert passes.groupby("period").period_s.min().between(0, 5).all()
    assert events.period_s.max() < 55 * 60
    assert passes.team.notna().all()
    assert (passes[passes.subtype.str.lower().str.startswith("corner", na=False)].x_pct > 95).all()
    if name != "opta":  # its shots were typed in by hand
        assert shots.x_pct.min() > 50
        assert shots.period.nunique() == shots.team_id.nunique() == 2


@pytest.mark.parametrize("name", ["statsbomb", "opta", "sportec", "datafactory"])
def test_an_own_goal_is_no_shot(name, real):
    assert real[name][real[name].subtype == "own_goal"].kind.tolist() == ["other"]


@pytest.mark.parametrize(
    ("name", "load_name"),
    [("statsbomb", "load"), ("statsperform json", "load_event"), ("datafactory", "load"), ("impect", "load")],
)
@pytest.mark.filterwarnings("ignore")
def test_ids_times_players_and_places_agree_with_kloppy(name, load_name, real):
    """Annotations name events by id, and those made with release 0.1.0 have kloppy's."""
    loader = getattr(pytest.importorskip(f"kloppy.{name.split()[0]}"), load_name)
    theirs = loader(**{role: FILES / file for role, file in REAL[name].items()}, event_types=["pass"])
    ours = real[name].set_index("event_id").to_dict("index")
    for event in theirs.transform(to_orientation="ACTION_EXECUTING_TEAM").events:
        row = ours[event.event_id]
        assert (row["kind"], row["player"]) == ("pass", event.player.full_name)
        assert row["period_s"] == pytest.approx(event.timestamp.total_seconds(), abs=0.001)
        assert (row["x_pct"], row["y_pct"]) == pytest.approx(
            (100 * event.coordinates.x, 100 * event.coordinates.y), abs=3
        )


@pytest.mark.parametrize(
    ("name", "time_of_an_event"),
    [
        ("wyscout v3", r'("matchTimestamp"\s*:\s*)"00:10:[^"]*"'),
        ("statsbomb", r'("timestamp"\s*:\s*)"00:10:[^"]*"'),
        ("opta", r'(type_id="44" period_id="1" min=)"0"'),
        ("statsperform json", r'("timeMin"\s*:\s*)10\b'),
        ("statsperform xml", r'(timeMin=)"10"'),
        ("sportec", r'(EventTime=)"2020-06-05T20:32:04[^"]*"'),
        ("datafactory", r'("m"\s*:\s*)10\b'),
        ("impect", r'("gameTimeInSec"\s*:\s*)1\.754'),
        ("metrica", r'("period"\s*:\s*)2'),
    ],
)
def test_one_odd_event_does_not_refuse_a_match_named_in_the_settings(name, time_of_an_event, real, tmp_path):
    files = {role: FILES / file for role, file in REAL[name].items()}
    role = next(role for role in ("event_data", "f24_data", "ma3_data") if role in files)
    (tmp_path / "odd").write_text(
        re.sub(time_of_an_event, r'\1"soon"', files[role].read_text("utf-8"), count=1), "utf-8"
    )
    entry = ProviderFiles.model_construct(name=name.split()[0], match="final", files=files | {role: Path("odd")})
    events = find_event_sources(tmp_path, (entry,))[0].read()
    assert len(events) == len(real[name]) - 1
    assert sum("is left out" in line and "same id" not in line for line in note_of(events).splitlines()) == 1


@pytest.mark.parametrize(("name", "role"), [("statsperform json", "ma3_data"), ("datafactory", "event_data")])
def test_the_order_of_keys_does_not_matter(name, role, real, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(load(REAL[name][role]), sort_keys=True))
    assert find_event_sources(tmp_path, ())[0].read().to_pandas().equals(real[name])


def sportec_event(number, second, inner, x=52.5, y=34):
    time = f"2024-01-01T{15 + second // 3600}:{second % 3600 // 60:02}:{second % 60:02}.000+01:00"
    return (
        f"<Event MatchId='M1' EventId='{number}' EventTime='{time}' X-Position='{x}' Y-Position='{y}'>{inner}</Event>"
    )


@pytest.mark.parametrize("origin", [(0, 0), (52.5, 34)], ids=["from a corner", "from the centre"])
def test_sportec_in_any_order_with_a_tackle_that_has_no_team(origin, tmp_path):
    def play(team):
        return f"<Play Team='{team}' Player='{team}1' Evaluation='successfullyCompleted'><Pass/></Play>"

    script = [
        (0, f"<KickOff GameSection='firstHalf' TeamLeft='H' TeamRight='G'>{play('H')}</KickOff>", 52.5, 34),
        (4, "<TacklingGame WinnerTeam='G' Winner='G1' LoserTeam='H' Loser='H1'/>", 42, 34),
        (6, f"<ThrowIn Team='G'>{play('G')}</ThrowIn>", 21, 68),
        (7, "<Delete/>", 0, 0),
        (2700, "<FinalWhistle GameSection='firstHalf'/>", 0, 0),
        (3000, "<Substitution Team='G' PlayerOut='G1' PlayerIn='G2'/>", 0, 0),
        (3600, f"<KickOff GameSection='secondHalf'>{play('G')}</KickOff>", 52.5, 34),
        (3609, play("G"), 21, 68),
    ]
    events = [sportec_event(n, s, inner, x - origin[0], y - origin[1]) for n, (s, inner, x, y) in enumerate(script)]
    random.Random(0).shuffle(events)
    (tmp_path / "a.xml").write_text(f"<PutDataRequest>{''.join(events)}</PutDataRequest>")
    table = find_event_sources(tmp_path, ())[0].read()
    passes = table.to_pandas().query("kind == 'pass'")
    assert passes[["match_id", "period", "period_s", "is_restart", "x_pct", "y_pct"]].to_numpy().tolist() == [
        ["M1", 1, 0, True, 50, 50], ["M1", 1, 6, True, 80, 100], ["M1", 2, 0, True, 50, 50], ["M1", 2, 9, False, 20, 0],
    ]  # fmt: skip
    assert (table["team_id"][1].as_py(), note_of(table)) == ("G", "")


def test_a_sportec_half_outlives_its_odd_kick_off(tmp_path):
    (tmp_path / "a.xml").write_bytes((FILES / "sportec_events.xml").read_bytes().replace(b"T21:33:27.010", b"soon"))
    table = find_event_sources(tmp_path, ())[0].read()
    assert table["period"].to_pylist().count(2) >= 3
    assert "period 2 has no KickOff" in note_of(table)


def test_opta_times_an_event_that_was_added_later_by_the_match_clock(tmp_path):
    def event(number, code, clock, stamp):
        return (
            f'<Event id="{number}" type_id="{code}" period_id="2" min="45" sec="{clock}" team_id="1" outcome="1" '
            f'x="30" y="90" timestamp="2024-01-01T{stamp}"/>'
        )

    events = event(1, 32, 0, "16:00:00.0") + event(2, 1, 3, "16:00:03.39") + event(3, 1, 9, "18:30:00")
    (tmp_path / "a.xml").write_text(f'<Games><Game id="77">{events}{event(4, 43, 5, "16:00:05")}</Game></Games>')
    rows = find_event_sources(tmp_path, ())[0].read().to_pandas()
    assert rows[["match_id", "period_s", "y_pct"]].to_numpy().tolist() == [["77", s, 10] for s in (0, 3.039, 9)]


def metrica_sheet(*rows):
    header = "Team,Type,Subtype,Period,Start Time [s],From,Start X,Start Y,End X,End Y\n"
    return header + "".join(
        f"{team},{name},,{period},{n},P,{x},0.1,NaN,NaN\n" for n, (team, name, period, x) in enumerate(rows)
    )


def test_the_direction_of_play_comes_from_shots_or_is_unknown(tmp_path):
    passes = [
        ("Home", "PASS", 1, 0.25),
        ("Away", "PASS", 1, 0.25),
        ("Home", "PASS", 2, 0.25),
        ("Home", "PASS", 3, 0.25),
    ]
    (tmp_path / "a.csv").write_text(metrica_sheet(*passes, ("Away", "SHOT", 2, 0.1)))
    table = find_event_sources(tmp_path, ())[0].read()
    rows = table.sort_by("event_id").to_pylist()
    assert [(row["x_pct"], row["y_pct"]) for row in rows] == [(75, 90), (25, 10), (25, 10), (None, None), (90, 90)]
    assert note_of(table) == "nothing tells which way the teams play in period 3, so its places are unknown"


STATSBOMB_EVENTS = '[{"id": "a", "period": 1, "timestamp": "00:00:01.0", "type": {"name": "Pass"}}]'
IMPECT_EVENTS = (
    '[{"id": 1, "periodId": 2, "gameTime": {"gameTimeInSec": 10001}, "actionType": "PASS", "squadId": 4, '
    '"player": {"id": 4}}]'
)
WYSCOUT_EVENTS = '[{"id": 1, "matchId": 7, "matchPeriod": "1H", "eventSec": 1, "eventName": "Pass", "teamId": 4}]'
PUBLISHED = {
    "statsbomb": {
        "open-data/README.md": "",
        "open-data/data/competitions.json": '[{"competition_id": 11}]',
        "open-data/data/events/7.json": STATSBOMB_EVENTS,
        "open-data/data/lineups/7.json": '[{"team_id": 1, "lineup": []}]',
        "open-data/data/lineups/8.json": '[{"team_id": 1, "lineup": []}]',
        "open-data/data/matches/11/4.json": '[{"match_id": 7, "home_team": {}}]',
        "open-data/data/three-sixty/7.json": "\0\0",
        "7_360.json": '[{"event_uuid": "a"}]',
    },
    "impect": {
        "data/events/events_7.json": IMPECT_EVENTS,
        "data/events_kpis/events_kpis_7.json": '[{"eventId": 1, "kpiId": 0}]',
        "data/lineups/lineups_7.json": '{"squadHome": {}}',
        "data/matches/matches_743.json": '[{"id": 7, "homeSquadId": 4}]',
        "data/player_kpis/player_kpis_7.json": "{}",
        "data/players/players_743.json": '[{"id": 4, "commonname": "A. One"}]',
        "data/squads/squads_743.json": '[{"id": 4, "name": "Reds", "countryId": 1, "type": "CLUB"}]',
        **dict.fromkeys(("data/countries.json", "data/iterations.json", "data/kpi_definitions.json"), "[]"),
    },
    "wyscout": {
        "matches/events_Italy.json": WYSCOUT_EVENTS,
        "matches/matches_Italy.json": '[{"wyId": 7, "lineup": []}]',
        "teams.json": '[{"wyId": 4, "name": "Reds"}]',
        **dict.fromkeys(("players.json", "coaches.json", "referees.json", "playerank.json", "tags2name.csv"), "[]"),
    },
    "sportec": {
        "DFL_03_02_events_raw.xml": "<PutDataRequest>{}</PutDataRequest>".format(
            sportec_event(1, 0, "<KickOff GameSection='firstHalf' TeamLeft='H'><Play Team='H'/></KickOff>")
        ).replace("M1", "7"),
        "DFL_02_01_a.xml": "<R><MatchInformation><General MatchId='6'/><Team TeamId='H' TeamName='No'/></MatchInformation></R>",  # noqa: E501
        "DFL_02_01_b.xml": "<R><MatchInformation><General MatchId='7'/><Team TeamId='H' TeamName='Reds'/></MatchInformation></R>",  # noqa: E501
        "DFL_04_03_positions_raw.xml": "<PutDataRequest><Positions>",
    },
}  # fmt: skip


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


@pytest.mark.parametrize("provider", PUBLISHED)
def test_a_published_folder_needs_no_setting(provider, tmp_path):
    write(tmp_path, PUBLISHED[provider])
    (source,), unused = survey_events(tmp_path, ())
    (row,) = source.read().to_pylist()
    assert (row["provider"], row["match_id"], row["kind"], unused) == (provider, "7", "pass", {})
    assert row["team"] == (None if provider == "statsbomb" else "Reds")


def test_a_file_of_no_known_layout_points_to_the_setting(tmp_path):
    write(tmp_path, {"a.xml": "<match/>", "events.zip": "", "b.json": '{"plays": []}', "notes.md": ""})
    (source,), unused = survey_events(tmp_path, ())
    assert {path.name: "`providers`" in advice for path, advice in unused.items()} == {
        "a.xml": True,
        "events.zip": False,
    }
    with pytest.raises(InputError, match=r"b\.json: .*the setting `providers`"):
        source.read()


def test_a_setting_with_the_wrong_roles_says_which_are_right(tmp_path):
    entry = ProviderFiles(name="opta", match="7", files={"event_data": "a.xml"})
    with pytest.raises(InputError, match="`files` needs f24_data and may have f7_data; got event_data"):
        find_event_sources(tmp_path, (entry,))[0].read()


def test_xml_entities_neither_read_files_nor_explode(tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    levels = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    for entities in (f'<!ENTITY e9 SYSTEM "{tmp_path}/secret.txt">', f'<!ENTITY e0 "lol">{levels}'):
        (tmp_path / "a.xml").write_text(
            f"<!DOCTYPE a [{entities}]><PutDataRequest><Event >&e9;</Event></PutDataRequest>"
        )
        with pytest.raises(InputError, match=r"a\.xml: not valid XML"):
            find_event_sources(tmp_path, ())[0].read()
