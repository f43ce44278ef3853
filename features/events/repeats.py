"""The same period of a match in several files: it is read once, and two versions of it are refused."""

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from throughball.errors import InputError
from throughball.tables.store import fingerprint

Digests = dict[str, str]
"""A hash of each period's events, by `<match>/<period>`."""


def period_digests(events: pa.Table) -> Digests:
    timed = pa.table({"name": _period_names(events), "time": events["period_s"]})
    groups = timed.group_by("name", use_threads=False).aggregate([("time", "list")]).to_pydict()
    return dict(zip(groups["name"], map(fingerprint, groups["time_list"]), strict=True))


def without_periods(events: pa.Table, names: list[str]) -> pa.Table:
    return events.filter(pc.invert(pc.is_in(_period_names(events), pa.array(names, pa.string()))))


@dataclass
class PeriodOwners:
    """Which file each period was first found in."""

    _owners: dict[str, tuple[Path, str]] = field(default_factory=dict)

    def add(self, path: Path, digests: Digests) -> list[str]:
        """Take in a file's periods, and return those that an earlier file already has."""
        repeats = [name for name in digests if name in self._owners]
        for name in repeats:
            owner, digest = self._owners[name]
            if digest != digests[name]:
                match, _, period = name.rpartition("/")
                raise InputError(
                    f"{path}: period {period} of match {match} is also in {owner}, "
                    "with other events; remove one of them"
                )
        self._owners |= {name: (path, digest) for name, digest in digests.items() if name not in repeats}
        return repeats


def _period_names(events: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(events["match_id"], events["period"].cast(pa.string()), "/")
