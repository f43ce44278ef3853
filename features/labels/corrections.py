"""`passes` and `shots`: the kicks that stand, with what the provider and the video say of each."""

import numpy as np
import pandas as pd
import pyarrow as pa

from throughball.features.labels.alignment import kick_rows
from throughball.features.labels.kicks import Findings, Kick
from throughball.features.passes import Context
from throughball.features.spans import within
from throughball.features.sync.clock import match_clock
from throughball.settings import VideoFacts
from throughball.tables.pass_schemas import PASSES, SHOTS

_LEAST_VOTES, _LEAST_AGREEMENT = 5, 0.75


def result_rows(
    findings: Findings, kicks: list[Kick], context: Context, facts: VideoFacts, *, restarts: bool
) -> pd.DataFrame:
    """A row for each of `align`'s kicks, in the same order. The review page shows these rows.

    Those with `is_result` are `passes` and `shots`. Without `restarts`, no pass that is a restart is among them.
    """
    rows = kick_rows(findings, kicks)
    start_s, providers_outcome = rows.start_s.to_numpy(float), rows.completed
    rows = rows.assign(**match_clock(findings.periods, start_s), **context(start_s, rows.end_s.to_numpy(float)))
    rows["completed"] = providers_outcome.where(providers_outcome.notna(), rows.completed.astype(object))
    # What a person or the provider has logged is live play.
    rows["is_replay"] = rows.is_replay.astype(object).where(rows.event_id.isna() & (rows.source == "detected"), False)
    if facts.in_play_s:
        rows["in_play"] = within(start_s, facts.in_play_s)

    # The model's confidence in a pass says nothing of the shot that a person made of it.
    found = [k.proposal if k.proposal and k.kind in (k.proposal.kind, "not_pass") else None for k in kicks]
    stands = np.array([kick.stands for kick in kicks], bool)
    rows = rows.assign(
        id=[f"{findings.key}@{kick.id}" for kick in kicks],
        confidence=[proposal and proposal.confidence for proposal in found],
        model=[proposal and proposal.model for proposal in found],
        review_status=[
            "unreviewed" if kick.source != "annotated" else "confirmed" if proposal else "added"
            for kick, proposal in zip(kicks, found, strict=True)
        ],
        is_result=stands if restarts else stands & ~(rows.is_restart.eq(True) & (rows.kind == "pass")),
    )
    teams = _teams_by_kit(findings, kicks, context, facts)
    # The provider's team is surer than one kick's kit, so its usual kit decides which way the kick's team attacks.
    usual_kits = {team_id: kit for kit, (team_id, _) in teams.items() if team_id}
    rows["team_kit"] = [
        kit if kit in teams and teams[kit][0] == team_id else usual_kits.get(team_id, kit)
        for kit, team_id in zip(rows.kit, rows.team_id, strict=True)
    ]
    for kit, (team_id, team) in teams.items():
        rows.loc[(rows.kit == kit) & rows.team_id.isna(), ["team_id", "team"]] = team_id, team
    return rows


def passes_table(rows: pd.DataFrame) -> pa.Table:
    """`passes`, from `result_rows`."""
    return PASSES.from_frame(rows[rows.is_result & (rows.kind == "pass")].rename(columns={"id": "pass_id"}))


def shots_table(rows: pd.DataFrame) -> pa.Table:
    """`shots`, from `result_rows`."""
    return SHOTS.from_frame(rows[rows.is_result & (rows.kind == "shot")].rename(columns={"id": "shot_id"}))


def _teams_by_kit(
    findings: Findings, kicks: list[Kick], context: Context, facts: VideoFacts
) -> dict[str, tuple[str | None, str | None]]:
    """Each kit's team id and name: the one that its synced kicks agree on, or else the name in the settings.

    The kicks vote as they were before any decision, so that rejecting one can't take the team from others.
    """
    teams: dict[str, tuple[str | None, str | None]] = {kit.casefold(): (None, name) for kit, name in facts.kits.items()}
    voters = [kick.undecided for kick in kicks if kick.undecided and kick.undecided.event and kick.undecided.stands]
    if not voters:
        return teams
    rows = kick_rows(findings, voters)
    rows["kit"] = context(rows.start_s.to_numpy(float), rows.end_s.to_numpy(float))["kit"]
    for kit, own in rows.groupby("kit"):
        votes = own.team_id.value_counts()
        if votes.sum() >= _LEAST_VOTES and votes.iloc[0] >= _LEAST_AGREEMENT * votes.sum():
            teams[kit] = votes.index[0], own.team[own.team_id == votes.index[0]].iloc[0]
    return teams
