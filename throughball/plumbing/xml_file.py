"""Users' XML files."""

from pathlib import Path
from xml.etree import ElementTree

from throughball.errors import InputError
from throughball.plumbing.files import read_bytes


def read_xml(path: Path, limit_mb: int) -> ElementTree.Element:
    """The root element. Expat fetches no external entity, and stops entities that expand without measure."""
    try:
        return ElementTree.fromstring(read_bytes(path, limit_mb).lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:  # the last two for encodings that it lacks
        raise InputError(f"{path}: not valid XML, or cut short: {error}") from error
