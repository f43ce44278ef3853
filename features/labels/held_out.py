"""The split into training and test videos for a season that declares none."""

from collections.abc import Collection, Mapping, Sequence

from throughball.settings import Scenario
from throughball.tables.store import fingerprint

TEST_SHARE = 0.2


def held_out(videos_by_match: Mapping[str, Sequence[str]], annotated: Collection[str]) -> Scenario | None:
    """Whole matches are held out, so that no half is tested beside its twin. None with fewer than two matches."""
    if len(videos_by_match) < 2:
        return None
    # Only annotations measure accuracy, so those matches go first; by hash, so a new one seldom moves the others.
    order = sorted(videos_by_match, key=lambda match: (match not in annotated, fingerprint(match)))
    count = max(round(len(order) * TEST_SHARE), 1)
    test, train = (
        tuple(key for match in side for key in videos_by_match[match]) for side in (order[:count], order[count:])
    )
    return Scenario(train=train, test=test)
