"""Where the cameras of a video stand. A camera pans, tilts and zooms, but its mount stays where it is.

A frame with only the centre circle in view says little about the mount. All frames from that camera together
fix it, and then those few markings are enough for the rest.
"""

import numpy as np
from numpy.typing import NDArray

from throughball.features.pitch import pinhole
from throughball.features.pitch.frame_fit import ANY_CAMERA, FrameFits
from throughball.features.pitch.least_squares import Belief, times
from throughball.features.pitch.markings import Floats
from throughball.features.pitch.pinhole import MOUNT

MOUNT_SLACK = np.array([0.3, 0.5, 0.2, 0.001, 0.001, 0.003])
"""No mount is known better than this: lenses distort, pitches are domed, and a zoom moves the lens's centre."""
TRIPOD_ROLL = 0.003
_OUTLIER_MISFIT = 6.0
_SAME_MOUNT_MISFIT = 3.0
_MOUNTS_TO_TRY = 6
_INDEPENDENT_FRAMES = 12


def shared_mounts(fits: FrameFits, camera_shots: NDArray[np.integer]) -> dict[int, Belief]:
    """A belief about the mount of each camera shot that has a sound fit. Shots from one camera get the same one."""
    sound = np.flatnonzero(fits.is_sound)
    frames = _about_mounts(fits.cameras[sound], fits.information[sound])
    shots, starts = np.unique(camera_shots[sound], return_index=True)
    rows = dict(zip(shots.tolist(), np.split(np.arange(len(sound)), starts[1:]), strict=False))
    mounts: list[tuple[Belief, list[int]]] = []
    for shot in sorted(rows, key=lambda shot: -len(rows[shot])):
        own_frames = Belief(frames.cameras[rows[shot]], frames.information[rows[shot]])
        own = _consensus(own_frames)
        own_misfit = np.median(own_frames.misfit(own.cameras))
        for mount, members in mounts[:_MOUNTS_TO_TRY]:
            if np.median(own_frames.misfit(mount.cameras)) < 1.5 * own_misfit + _SAME_MOUNT_MISFIT:
                members.append(shot)
                break
        else:
            mounts.append((own, [shot]))
    by_shot: dict[int, Belief] = {}
    for _, members in mounts:
        together = np.concatenate([rows[shot] for shot in members])
        by_shot |= dict.fromkeys(members, _consensus(Belief(frames.cameras[together], frames.information[together])))
    return by_shot


def on_mount(cameras: Floats, mount: Belief, around: Floats) -> Belief:
    """A prior for each camera: moved to the mount, and aimed so that the point `around` shows the same place."""
    means = np.tile(mount.cameras, (len(cameras), 1))
    aims = pinhole.transform(pinhole.to_ground(cameras), around[:, None])[:, 0]
    aims = np.nan_to_num(aims)
    before, after = (pinhole.looking_at(own[:, :3], aims, np.ones(len(aims))) for own in (cameras, means))
    moved = cameras + after - before
    moved[:, MOUNT], moved[:, pinhole.ROLL] = means, 0
    spreads = ANY_CAMERA.copy()
    spreads[pinhole.ROLL] = TRIPOD_ROLL
    information = np.diag(spreads**-2.0)
    information[MOUNT, MOUNT] = mount.information
    return Belief(moved, information)


def _about_mounts(cameras: Floats, information: Floats) -> Belief:
    """What each frame says about its mount, whatever its pan, tilt and zoom, if it rolls as little as on a tripod."""
    prior = np.diag(ANY_CAMERA**-2.0)
    prior[pinhole.ROLL, pinhole.ROLL] = TRIPOD_ROLL**-2
    total = information + prior
    unroll = prior[pinhole.ROLL] * -cameras[:, pinhole.ROLL, None]
    cameras = cameras + np.linalg.solve(total, unroll[..., None])[..., 0]
    return Belief(cameras[:, MOUNT], np.linalg.inv(np.linalg.inv(total)[:, MOUNT, MOUNT]))


def _consensus(frames: Belief) -> Belief:
    """The mount that most frames agree on."""
    mount = np.median(frames.cameras, axis=0)
    for _ in range(6):
        weighted = frames.information / (1 + frames.misfit(mount) / _OUTLIER_MISFIT)[:, None, None]
        information = weighted.sum(axis=0)
        mount = np.linalg.solve(information, times(weighted, frames.cameras).sum(axis=0))
    # Frames that follow one another repeat the same errors, so many of them count as few.
    independent = min(_INDEPENDENT_FRAMES, np.sqrt(len(weighted)))
    covariance = np.linalg.inv(information * independent / len(weighted)) + np.diag(MOUNT_SLACK**2)
    return Belief(mount, np.linalg.inv(covariance))
