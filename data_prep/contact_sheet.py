"""A picture of sample boxes, in which a wrong box convention is plain to see."""

import cv2
import numpy as np

from data_prep.store import Store
from skimtrack.boxes import as_box, box_around, centre_of
from skimtrack.crops import region_matrix, warp

TILE = 160
COLUMNS = 8
TILES = 3 * COLUMNS
BOX_COLOUR, OUTLINE_COLOUR = (0, 255, 0), (255, 0, 255)


def contact_sheet(store: Store) -> np.ndarray | None:
    """Return a BGR sheet with rows of crops for each dataset, or None if there are no boxes."""
    rows = []
    for number, name in enumerate(store.datasets):
        tracks = np.flatnonzero(store.sequence_dataset[store.track_sequence] == number)
        if len(tracks) == 0:
            continue
        rows.append(_captioned(np.zeros((22, TILE * COLUMNS, 3), np.uint8), name))
        # Spread evenly over the tracks, and along them, where labels that lag the frames show.
        tiles = []
        for place in range(TILES):
            track = tracks[place * len(tracks) // TILES]
            first, stop = store.track_start[track : track + 2]
            tiles.append(_tile(store, first + place * (stop - first) // TILES, track))
        rows += [np.hstack(tiles[i : i + COLUMNS]) for i in range(0, len(tiles), COLUMNS)]
    return np.vstack(rows) if rows else None


def _tile(store: Store, m: int, track: int) -> np.ndarray:
    box, image = as_box(store.boxes[m]), store.box_image[m]
    side = 1.8 * max(box[2:])
    matrix = region_matrix(box_around(*centre_of(box), side, side), (TILE, TILE))
    tile = warp(store.image(image), matrix, (TILE, TILE), fill=40)
    if store.box_has_mask[m]:
        mask, x, y = store.mask(m)
        shape = warp(mask, matrix @ [[1, 0, x], [0, 1, y], [0, 0, 1]], (TILE, TILE), fill=0)
        contours, _ = cv2.findContours(shape // 128, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(tile, contours, -1, OUTLINE_COLOUR)
    drawn = [*(matrix @ (*box[:2], 1)), *(matrix[0, 0] * np.array(box[2:]))]
    cv2.rectangle(tile, tuple(round(value) for value in drawn), BOX_COLOUR)
    tile[:18] //= 3
    return _captioned(tile, f"{store.track_names[track][-16:]} #{store.image_frame[image]}")


def _captioned(image: np.ndarray, text: str) -> np.ndarray:
    text = text.encode("ascii", "replace").decode()
    cv2.putText(image, text, (3, 13), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255,) * 3, 1, cv2.LINE_AA)
    return image
