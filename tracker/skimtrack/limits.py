"""The largest inputs that tracking takes. They are checked before memory is spent on them."""

from skimtrack.errors import InputError

MAX_PIXELS = 80_000_000  # 8K video has 33 million.
MAX_SIDE = 32_000  # OpenCV's warps address pixels with 16 bits.
MAX_TARGETS = 1000


def check_frame_size(name: object, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"{name}: is {width}x{height}, but the limits are {MAX_PIXELS // 10**6} million "
            f"pixels and {MAX_SIDE} a side"
        )
