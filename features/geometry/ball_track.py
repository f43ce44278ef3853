"""The best path through a camera shot's ball candidates.

A path earns each candidate's log odds and pays for each change of velocity. Distances are in player
heights ("bodies") with the camera's motion removed, so one set of costs serves every camera.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.camera import Places
from throughball.features.geometry.scene import NOWHERE, Floats, Scene, interpolate

MAX_GAP_FRAMES = 14

# What a candidate earns, in log odds.
_SCORE_LIMITS = (0.01, 0.99)
_SIGHTING_BONUS = 3.5
_ON_BODY_COST, _IN_STAND_COST = 0.7, 1.0
_ON_BODY_BODIES, _REACH_BODIES = 0.25, 1.2

# A candidate is compared with those this many frames before and after it, to see whether it stands still.
_STILL_LAGS = (3, 5, 8, 14, 20)
_STILL_MATCHES, _LONG_STILL_MATCHES = 2, 5
_SAME_ON_PITCH_BODIES = 0.12
_PAN_ERROR_SHARE = 0.06
_SAME_ON_SCREEN_SHARE = 1 / 600  # of the picture's width
_TELLING_PAN_BODIES = 0.13  # with less, an overlay can't be told from a ball at rest
# The most that a still candidate earns: one stopped at a player's feet, one that stays there, and any other.
_STOPPED_REWARD, _WAITING_REWARD, _ABANDONED_REWARD = 1.5, 0.2, -0.3
_OVERLAY_REWARD = -1.0

# What a step from one sighting to the next costs. The ball either rolls on or is kicked, whichever is cheaper.
_RESTART_COST = 9.0
_GAP_COST = 1.3  # times the gap's logarithm
_ROLLING_SPEED_KEPT = 0.93
_ROLLING_ERROR_BODIES, _ROLLING_ERROR_SHARE = 0.22, 0.15  # the share is of its speed
_ROLLING_ERROR_GROWTH = 1.25  # a power of the gap
_TOUCH_COST, _UNTOUCHED_TURN_COST = 2.0, 4.0
_KICK_BODIES = 1.9  # a usual kick's step in one frame
_KICK_GROWTH = 0.75  # a power of the gap

# A ball at rest before a free kick, a corner or a goal kick.
_RESTING_BODIES, _HARDEST_KICK_BODIES = 0.2, 4.0  # the second is a step in one frame: about 35 m/s
_LEAST_RESTING_SIGHTINGS, _LEAST_FLIGHT_SIGHTINGS = 4, 3
_HIDDEN_KICK_FRAMES = 5


@dataclass(frozen=True)
class BallTrack:
    """The ball in each frame. `places` is NaN where it is lost; `scores` is NaN unless it was seen."""

    places: Places
    scores: Floats

    @property
    def seen(self) -> NDArray[np.bool_]:
        return np.isfinite(self.scores)

    def as_stored(self) -> "BallTrack":
        """Return the track rounded to 32 bits, as its table holds it."""
        return BallTrack(self.places.astype(np.complex64).astype(complex), self.scores.astype(np.float32).astype(float))


@dataclass(frozen=True)
class _Candidates:
    """A scene's ball candidates, (frames, slots), with the camera's motion removed."""

    places: Places
    body: Floats
    """How tall a player would be there."""
    to_player: Floats
    """In bodies."""
    reachable: NDArray[np.bool_]


def track_ball(scene: Scene) -> BallTrack:
    """Choose at most one candidate in each frame, and fill short gaps in straight lines."""
    steady, body_px = scene.camera.steady(scene.balls), scene.body_px(scene.balls)
    to_player = scene.to_nearest_player(scene.balls) / body_px
    body = body_px / np.abs(scene.camera.scale)[:, None]
    candidates = _Candidates(steady, body, to_player, to_player < _REACH_BODIES)
    places, scores = np.full(len(scene), NOWHERE), np.full(len(scene), np.nan)
    runs = _best_runs(candidates, _rewards(scene, candidates))[::-1]
    for number, (frames, slots) in enumerate(runs):
        earliest = runs[number - 1][0][-1] + 1 if number else 0
        resting_frames, resting_slots = _resting_before(candidates, frames, slots, earliest)
        frames, slots = resting_frames + frames, resting_slots + slots
        places[frames], scores[frames] = steady[frames, slots], scene.ball_scores[frames, slots]
        span = slice(frames[0], frames[-1] + 1)
        places[span] = interpolate(places[span])
    return BallTrack(scene.camera.in_picture(places), scores)


def _resting_before(
    candidates: _Candidates, frames: list[int], slots: list[int], earliest: int
) -> tuple[list[int], list[int]]:
    """Return the frames and slots, from `earliest` on, in which the ball lay still before a run took it away.

    A ball that waits for a free kick earns no more than a penalty spot does. What tells them apart comes later: a
    player reaches the ball, the run leads away from it, and it is no longer there.
    """
    start, places = frames[0], candidates.places
    if len(frames) < _LEAST_FLIGHT_SIGHTINGS:
        return [], []
    first, onward = (places[frames[index], slots[index]] for index in (0, _LEAST_FLIGHT_SIGHTINGS - 1))
    for frame in range(start - 1, max(start - _HIDDEN_KICK_FRAMES, earliest) - 1, -1):
        for slot in np.flatnonzero(candidates.reachable[frame]).tolist():
            spot, body = places[frame, slot], candidates.body[frame, slot]
            is_near = abs(first - spot) < _HARDEST_KICK_BODIES * body * (start - frame)
            stays = np.abs(places[start + 1 : start + MAX_GAP_FRAMES] - spot) < _RESTING_BODIES * body
            if is_near and abs(onward - spot) > abs(first - spot) + body and not stays.any():
                resting = _sightings_at_rest(candidates, frame, slot, earliest)
                if len(resting[0]) >= _LEAST_RESTING_SIGHTINGS:
                    return resting
    return [], []


def _sightings_at_rest(candidates: _Candidates, last: int, slot: int, earliest: int) -> tuple[list[int], list[int]]:
    """Return the frames and slots up to `last` that have a candidate in its place, back to the first long gap."""
    frames, slots = [last], [slot]
    for frame in range(last - 1, earliest - 1, -1):
        if frames[-1] - frame > _HIDDEN_KICK_FRAMES:
            break
        # Each is compared with the next one, as the camera's path drifts.
        moved = np.abs(candidates.places[frame] - candidates.places[frames[-1], slots[-1]])
        if (same := np.flatnonzero(moved < _RESTING_BODIES * candidates.body[last, slot])).size:
            frames.append(frame)
            slots.append(int(same[0]))
    return frames[::-1], slots[::-1]


def _rewards(scene: Scene, candidates: _Candidates) -> Floats:
    """Return what a path earns by visiting each candidate; -inf for an empty slot."""
    scores = np.clip(scene.ball_scores, *_SCORE_LIMITS)
    rewards = np.log(scores / (1 - scores)) + _SIGHTING_BONUS
    # Boots, heads and stewards are only where players and the stand are.
    on_body, in_stand = candidates.to_player < _ON_BODY_BODIES, scene.balls.imag < scene.grass_top_px(scene.balls.real)
    rewards -= _ON_BODY_COST * on_body + _IN_STAND_COST * in_stand
    # Penalty spots and spare balls stand still on the pitch, and overlays on the screen.
    on_pitch, on_screen = _still_matches(scene, candidates)
    at_feet = np.where(on_pitch < _LONG_STILL_MATCHES, _STOPPED_REWARD, _WAITING_REWARD)
    most = np.where(candidates.reachable, at_feet, _ABANDONED_REWARD)
    rewards = np.where(on_pitch >= _STILL_MATCHES, np.minimum(rewards, most), rewards)
    # The camera follows a dribbled ball, so near a player it takes one more match to be an overlay.
    is_overlay = on_screen >= np.where(candidates.reachable, _STILL_MATCHES + 1, _STILL_MATCHES)
    return np.nan_to_num(np.where(is_overlay, _OVERLAY_REWARD, rewards), nan=-np.inf)


def _still_matches(scene: Scene, candidates: _Candidates) -> tuple[Floats, Floats]:
    """Count the compared frames that have a candidate in the same place: on the pitch, and on the screen."""
    on_pitch, on_screen = np.zeros((2, *scene.balls.shape))
    centre = scene.camera.steady(np.full(len(scene), scene.size / 2))
    for lag in _STILL_LAGS:
        pan = np.abs(centre[lag:] - centre[:-lag])[:, None, None]
        body = candidates.body[lag:, :, None]
        moved = np.abs(candidates.places[lag:, :, None] - candidates.places[:-lag, None])
        same_on_pitch = moved < _SAME_ON_PITCH_BODIES * body + _PAN_ERROR_SHARE * pan
        moved = np.abs(scene.balls[lag:, :, None] - scene.balls[:-lag, None])
        same_on_screen = (moved < _SAME_ON_SCREEN_SHARE * scene.size.real) & (pan > _TELLING_PAN_BODIES * body)
        for count, same in ((on_pitch, same_on_pitch), (on_screen, same_on_screen)):
            count[lag:] += same.any(axis=2)
            count[:-lag] += same.any(axis=1)
    return on_pitch, on_screen


def _best_runs(candidates: _Candidates, rewards: Floats) -> list[tuple[list[int], list[int]]]:
    """Return the best path as runs of frames and slots, by Viterbi's method.

    Each candidate keeps the velocity of its best way in. A node is a candidate's index in the flattened arrays.
    """
    frames, slots = rewards.shape
    places, body = np.nan_to_num(candidates.places), np.nan_to_num(candidates.body, nan=1.0)
    total = np.full((frames, slots), -np.inf)
    velocity = np.zeros((frames, slots), complex)
    came_from = np.full((frames, slots), -1)
    restarted = np.zeros((frames, slots), bool)
    best_total, best_node = _RESTART_COST / 2, -1  # the first run starts at half price
    each = np.arange(slots)
    for t in np.flatnonzero(np.isfinite(rewards).any(axis=1)).tolist():
        restarted[t], came_from[t], total[t] = True, best_node, best_total - _RESTART_COST
        if t:
            # These arrays are (earlier frames, their slots, this frame's slots).
            past = slice(max(t - MAX_GAP_FRAMES - 1, 0), t)
            gap = np.arange(t - past.start, 0, -1.0)[:, None, None]
            step = places[t] - places[past, :, None]
            touched = candidates.reachable[t] | candidates.reachable[past, :, None]
            turn_cost = np.where(touched, _TOUCH_COST, _UNTOUCHED_TURN_COST)
            turn_cost = np.where(restarted[past, :, None], 0.0, turn_cost)  # a first sighting has no velocity to keep
            cost = _step_cost(step, gap, velocity[past, :, None], (body[t] + body[past, :, None]) / 2, turn_cost)
            ways = (total[past, :, None] - cost).reshape(-1, slots)
            way = ways.argmax(axis=0)
            linked = ways[way, each] > total[t]
            restarted[t] = ~linked
            total[t, linked], came_from[t, linked] = ways[way, each][linked], past.start * slots + way[linked]
            velocity[t, linked] = (step / gap).reshape(-1, slots)[way, each][linked]
        total[t] += rewards[t]
        if total[t].max() > best_total:
            best_total, best_node = total[t].max(), t * slots + int(total[t].argmax())
    return _runs_ending_at(best_node, came_from, restarted)


def _step_cost(step: Places, gap: Floats, velocity: Places, body: Floats, turn_cost: Floats) -> Floats:
    """Return what it costs for a ball that had `velocity` to move by `step` in `gap` frames."""
    error = (_ROLLING_ERROR_BODIES * body + _ROLLING_ERROR_SHARE * np.abs(velocity)) * gap**_ROLLING_ERROR_GROWTH
    rolled = (np.abs(step - _ROLLING_SPEED_KEPT * velocity * gap) / error) ** 2 / 2
    kicked = turn_cost + (np.abs(step) / (_KICK_BODIES * body * gap**_KICK_GROWTH)) ** 2 / 2
    return np.asarray(np.minimum(rolled, kicked) + _GAP_COST * np.log(gap))


def _runs_ending_at(
    node: int, came_from: NDArray[np.int_], restarted: NDArray[np.bool_]
) -> list[tuple[list[int], list[int]]]:
    """Follow a path back from its last node, and cut it wherever it restarted."""
    slots = came_from.shape[1]
    runs, run = [], list[int]()
    while node >= 0:
        run.append(node)
        if restarted.flat[node]:
            runs.append(([own // slots for own in reversed(run)], [own % slots for own in reversed(run)]))
            run = []
        node = int(came_from.flat[node])
    return runs
