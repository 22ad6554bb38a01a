"""Choosing a benchmark's subset of clips, and adding attributes from a user's file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from data_prep.clips import Clip
from data_prep.labels.tables import Table
from data_prep.readers.folders import read_names
from skimtrack.errors import InputError

_OTB2013 = """
    Basketball Bolt Boy Car4 CarDark CarScale Coke Couple Crossing David David2 David3 Deer Dog1
    Doll Dudek FaceOcc1 FaceOcc2 Fish FleetFace Football Football1 Freeman1 Freeman3 Freeman4 Girl
    Ironman Jogging Jumping Lemming Liquor Matrix Mhyang MotorRolling MountainBike Shaking Singer1
    Singer2 Skating1 Skiing Soccer Subway Suv Sylvester Tiger1 Tiger2 Trellis Walking Walking2 Woman
"""
_ADDED_IN_2015 = """
    Biker Bird1 Bird2 BlurBody BlurCar1 BlurCar2 BlurCar3 BlurCar4 BlurFace BlurOwl Board Bolt2 Box
    Car1 Car2 Car24 ClifBar Coupon Crowds Dancer Dancer2 Diving Dog DragonBaby Girl2 Gym Human2
    Human3 Human4 Human5 Human6 Human7 Human8 Human9 Jump KiteSurf Man Panda RedTeam Rubik
    Skater Skater2 Skating2 Surfer Toy Trans Twinnings Vase
"""
SUBSETS = {
    "otb2013": frozenset(_OTB2013.split()),
    "otb2015": frozenset((_OTB2013 + _ADDED_IN_2015).split()),
}


def select(clips: Sequence[Clip], subset: str) -> tuple[list[Clip], list[str]]:
    """Return the clips of a named subset or a file of names, and the names that match none."""
    if subset.lower() in SUBSETS:
        names = sorted(SUBSETS[subset.lower()])
    elif Path(subset).is_file():
        names = read_names(Path(subset))
    else:
        raise InputError(f"subset {subset!r} is neither {', '.join(SUBSETS)} nor a file of names")
    wanted = {name.casefold() for name in names}
    chosen = [clip for clip in clips if _aliases(clip) & wanted]
    if not chosen:
        raise InputError(f"the dataset has none of the sequences of {subset}")
    found = {alias for clip in chosen for alias in _aliases(clip)}
    return chosen, [name for name in names if name.casefold() not in found]


def add_attributes(clips: Sequence[Clip], path: Path) -> list[Clip]:
    """Read lines of `SEQUENCE,ATTRIBUTE,...`, which may name more sequences than `clips` has."""
    given: dict[str, set[str]] = {}
    table = Table(path)
    for row in table.rows:
        attributes = set(row.cells[1:]) - {""}
        if attributes & {"0", "1"}:
            raise table.error(row, "list the attributes by name, not as 0 and 1")
        given.setdefault(row[0].casefold(), set()).update(attributes)
    added = [{a for alias in _aliases(clip) for a in given.get(alias, ())} for clip in clips]
    if not any(added):
        raise InputError(
            f"{path}: gives no sequence of this dataset an attribute; "
            f"a line should look like {clips[0].name},occlusion,fast motion"
        )
    return [
        replace(clip, attributes=clip.attributes | more)
        for clip, more in zip(clips, added, strict=True)
    ]


def _aliases(clip: Clip) -> set[str]:
    """A video's name stands for each of its targets, as Jogging does for Jogging.1."""
    return {clip.name.casefold(), re.sub(r"\.\d+$", "", clip.name).casefold()}
