"""Passes and shots as clips for video tools: Sportscode XML and WebVTT. Their times are written as they are given."""

import html
import re
from xml.etree import ElementTree

from throughball.reports.exports.timeline import Row
from throughball.settings import ExportSettings

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UNKNOWN_LENGTH_S = 1.0
SHORTEST_LABEL_S = 0.4
"""A subtitle or a label stays this long at least, so that it can be read."""
_SEQUENCE_GAP_S = 6.0
_COLOURS = ((0, 29298, 45746), (54741, 24158, 0), (0, 40606, 29555), (52428, 31097, 42919))  # 16 bits a channel


def sportscode_xml(passes: list[Row], shots: list[Row], duration_s: float, settings: ExportSettings) -> bytes:
    """Return a timeline with a row for each team's passes, its shots, and on request its passing sequences."""
    clips = [
        (f"{_team(row)} {name}", row["start_s"], _end_s(row), _labels(row))
        for name, rows in (("passes", passes), ("shots", shots))
        for row in rows
    ]
    if settings.sequence_passes:
        clips += [
            (f"{_team(run[0])} sequences", run[0]["start_s"], _end_s(run[-1]), {"Passes": len(run)})
            for run in _sequences(passes)
            if len(run) >= settings.sequence_passes
        ]
    root = ElementTree.Element("file")
    instances, rows = ElementTree.SubElement(root, "ALL_INSTANCES"), ElementTree.SubElement(root, "ROWS")
    for number, (code, start_s, end_s, labels) in enumerate(sorted(clips, key=lambda clip: clip[1]), 1):
        start_s, end_s = max(start_s - settings.lead_s, 0), min(end_s + settings.lag_s, duration_s)
        instance = _element(instances, "instance", ID=number, start=f"{start_s:.3f}", end=f"{end_s:.3f}", code=code)
        for group, text in labels.items():
            _element(instance, "label", group=group, text=text)
    codes = sorted({clip[0] for clip in clips})
    teams = list(dict.fromkeys(code.rpartition(" ")[0] for code in codes))
    for code in codes:
        colour = _COLOURS[teams.index(code.rpartition(" ")[0]) % len(_COLOURS)]
        _element(rows, "row", code=code, **dict(zip("RGB", colour, strict=True)))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def web_vtt(passes: list[Row], shots: list[Row]) -> bytes:
    """Return a subtitle for each pass and shot."""
    cues = ["WEBVTT\n"]
    for name, row in in_order(passes, shots):
        details = [row["team"] or row["kit"], row["player"], "incomplete" if row.get("completed") is False else None]
        text = html.escape(" ".join(" · ".join([name, *filter(None, details)]).split()), quote=False)
        end_s = max(_end_s(row), row["start_s"] + SHORTEST_LABEL_S)
        cues.append(f"{_clock(row['start_s'])} --> {_clock(end_s)}\n{text}\n")
    return "\n".join(cues).encode()


def in_order(passes: list[Row], shots: list[Row]) -> list[tuple[str, Row]]:
    """Return the passes and shots in the order of their starts, each after the word `Pass` or `Shot`."""
    named = [("Pass", row) for row in passes] + [("Shot", row) for row in shots]
    return sorted(named, key=lambda pair: pair[1]["start_s"])


def _team(row: Row) -> str:
    return str(row["team"] or (row["kit"] or "unknown team").capitalize())


def _end_s(row: Row) -> float:
    return float(row["start_s"] + _UNKNOWN_LENGTH_S if row["end_s"] is None else row["end_s"])


def _labels(row: Row) -> dict[str, object]:
    outcome = {True: "Completed", False: "Incomplete", None: None}[row.get("completed")]
    labels = {"Player": row["player"], "Outcome": outcome, "Review": row["review_status"]}
    return {group: text for group, text in labels.items() if text}


def _sequences(passes: list[Row]) -> list[list[Row]]:
    """Group the passes that one known team plays in a row, until one fails or play pauses."""
    runs: list[list[Row]] = []
    for row in passes:
        last = runs[-1][-1] if runs else None
        if (
            last
            and _team(last) == _team(row)
            and last["completed"] is not False
            and row["start_s"] - _end_s(last) <= _SEQUENCE_GAP_S
        ):
            runs[-1].append(row)
        else:
            runs.append([row])
    return [run for run in runs if run[0]["team"] or run[0]["kit"]]


def _element(parent: ElementTree.Element, tag: str, **children: object) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag)
    for name, value in children.items():
        ElementTree.SubElement(element, name).text = _NOT_IN_XML.sub(" ", str(value))
    return element


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
