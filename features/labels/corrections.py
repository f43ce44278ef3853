"""The season's `passes` and `shots`: the model's, with people's corrections applied and the provider's facts joined."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from throughball.features.labels.alignment import MARK_TO_DETECTION_S, SNAP_S, overruled
from throughball.features.labels.annotations import Annotations
from throughball.features.matching import match_times
from throughball.features.passes import Context, pass_ids
from throughball.features.spans import within
from throughball.features.sync.clock import match_clock
from throughball.settings import VideoFacts
from throughball.tables.columns import PROVIDER_FACTS
from throughball.tables.pass_schemas import PASSES, SHOTS

_JOINED = ["event_id", *(column.name for column in PROVIDER_FACTS)]
_LEAST_VOTES, _LEAST_AGREEMENT = 5, 0.75


@dataclass(frozen=True)
class Corrections:
    """One video's. `detected` is as in `base_passes`."""

    key: str
    context: Context
    periods: pd.DataFrame
    alignment: pd.DataFrame
    annotations: Annotations
    facts: VideoFacts

    def passes(self, detected: pd.DataFrame, *, restarts: bool) -> pa.Table:
        marks, snapped = (self.alignment[self.alignment.source == name] for name in ("annotated", "detected"))
        # A reviewed stretch has no other passes than its marks, except of kinds that the reviewer left open.
        left_open = [(m.start_s - 1, m.start_s + 1) for m in self.annotations.marks if m.kind == "unsure"]
        left_open += [span for span in self.annotations.unknown_restarts if self.periods.empty]
        unmarked = within(detected.start_s, self.annotations.reviewed) & ~within(detected.start_s, left_open)
        unmarked &= ~detected.pass_id.isin(snapped.pass_id).to_numpy()
        kept = detected[~(unmarked | overruled(detected, self.annotations, marks.pass_id))]
        kept = kept.merge(snapped[["pass_id", *_JOINED]], on="pass_id", how="left")
        rows = self._finished(kept, marks[marks.kind == "pass"], detected)
        return PASSES.from_frame(rows if restarts else rows[~rows.is_restart.eq(True)])

    def shots(self, detected: pd.DataFrame) -> pa.Table:
        """Annotations often list passes alone, so a reviewed stretch removes no shot; a mark at its moment does."""
        marks = self.alignment[self.alignment.source == "annotated"].reset_index(drop=True).assign(pass_id=None)
        mine, theirs = match_times(marks.start_s, detected.start_s, MARK_TO_DETECTION_S / 2, most=False)
        marks.loc[mine, "pass_id"] = detected.pass_id.to_numpy()[theirs]
        kept = detected[~overruled(detected, self.annotations, marks.pass_id)].reset_index(drop=True)
        events = self.alignment[(self.alignment.kind == "shot") & (self.alignment.source == "clock")]
        mine, theirs = match_times(kept.start_s, events.clock_s, SNAP_S, most=False)
        kept = kept.join(events[_JOINED].iloc[theirs].set_axis(mine))
        rows = self._finished(kept, marks[marks.kind == "shot"], detected)
        return SHOTS.from_frame(rows.rename(columns={"pass_id": "shot_id"}))

    def _finished(self, kept: pd.DataFrame, marked: pd.DataFrame, detected: pd.DataFrame) -> pd.DataFrame:
        marked = marked.merge(detected[["pass_id", "confidence", "model"]], on="pass_id", how="left")
        new_ids = pd.Series([f"{name}a" for name in pass_ids(self.key, marked.start_s.to_numpy(float))], dtype=object)
        was_found = marked.pass_id.notna()
        marked = marked.assign(
            review_status=was_found.map({True: "confirmed", False: "added"}),
            pass_id=marked.pass_id.astype(object).where(was_found, new_ids),
        )
        kept = kept.assign(source="detected", review_status="unreviewed")
        rows = pd.concat([part.astype(object) for part in (kept, marked)]).sort_values(
            "start_s", kind="stable", ignore_index=True
        )
        start_s, providers = rows.start_s.to_numpy(float), rows.completed
        rows = rows.assign(**match_clock(self.periods, start_s), **self.context(start_s, rows.end_s.to_numpy(float)))
        rows["completed"] = providers.where(providers.notna(), rows.completed.astype(object))
        # What a person or the provider has logged is live play.
        rows["is_replay"] = rows.is_replay.astype(object).where(
            rows.event_id.isna() & (rows.source == "detected"), False
        )
        if self.facts.in_play_s:
            rows["in_play"] = within(start_s, self.facts.in_play_s)
        return self._with_teams(rows)

    def _with_teams(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A kit's team is named in the settings, or is the one that its synced passes agree on."""
        for kit, own in rows.groupby("kit"):
            unknown, votes = own.index[own.team_id.isna()], own.team_id.value_counts()
            if votes.sum() >= _LEAST_VOTES and votes.iloc[0] >= _LEAST_AGREEMENT * votes.sum():
                rows.loc[unknown, ["team_id", "team"]] = np.array(
                    own[own.team_id == votes.index[0]][["team_id", "team"]].iloc[0]
                )
            elif name := {colour.casefold(): team for colour, team in self.facts.kits.items()}.get(kit):
                rows.loc[unknown, "team"] = name
        return rows
