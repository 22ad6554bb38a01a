"""Drawing the first boxes with the mouse. It uses Tk, since the headless OpenCV has no windows."""

import sys
from typing import Any

import cv2
import numpy as np

from skimtrack.boxes import Box
from skimtrack.errors import InputError

_HELP = "Drag a box around each target. Enter starts, Backspace undoes, Escape cancels."
_NO_WINDOW = (
    "no --box was given, and there is no display to draw one on ({}). "
    "Run `skimtrack frame SOURCE --out first.png` and read the box off its grid"
)
_SCREEN_SHARE = 0.85
_CLICK = 3  # A shorter drag, in screen pixels, is a slip.


def pick_boxes(image: np.ndarray) -> list[Box]:
    try:
        import tkinter
    except ImportError:
        raise InputError(_NO_WINDOW.format("this Python has no tkinter")) from None
    try:
        window = tkinter.Tk()
    except tkinter.TclError as error:
        raise InputError(_NO_WINDOW.format(error)) from None

    height, width = image.shape[:2]
    room = min(window.winfo_screenwidth() / width, window.winfo_screenheight() / height)
    zoom = min(1.0, _SCREEN_SHARE * room)
    shown = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    photo = tkinter.PhotoImage(master=window, data=cv2.imencode(".ppm", shown)[1].tobytes())
    canvas = tkinter.Canvas(
        window, width=photo.width(), height=photo.height(), highlightthickness=0
    )
    canvas.create_image(0, 0, image=photo, anchor="nw")
    canvas.pack()
    tkinter.Label(window, text=_HELP, wraplength=max(photo.width(), 200)).pack()
    window.title("skimtrack")

    sketch = _Sketch(window, canvas)
    window.mainloop()
    if not sketch.accepted:
        raise InputError("no box was drawn")
    boxes = [(x / zoom, y / zoom, w / zoom, h / zoom) for x, y, w, h in sketch.accepted]
    print(*("--box {:.0f},{:.0f},{:.0f},{:.0f}".format(*box) for box in boxes), file=sys.stderr)
    return boxes


class _Sketch:
    def __init__(self, window: Any, canvas: Any) -> None:
        self._window, self._canvas = window, canvas
        self._drawn: list[int] = []
        self.accepted: list[Box] = []
        canvas.bind("<ButtonPress-1>", self._press)
        canvas.bind("<B1-Motion>", self._drag)
        canvas.bind("<ButtonRelease-1>", self._release)
        window.bind("<BackSpace>", self._undo)
        window.bind("<Return>", self._accept)
        window.bind("<KP_Enter>", self._accept)
        window.bind("<Escape>", lambda _: window.destroy())

    def _press(self, at: Any) -> None:
        self._corner = at.x, at.y
        self._drawn.append(self._canvas.create_rectangle(*self._corner * 2, outline="yellow"))

    def _drag(self, to: Any) -> None:
        if self._drawn:
            self._canvas.coords(self._drawn[-1], *self._corner, to.x, to.y)

    def _release(self, at: Any) -> None:
        self._drag(at)
        if self._drawn and min(self._box(self._drawn[-1])[2:]) < _CLICK:
            self._undo(at)

    def _undo(self, _: Any) -> None:
        if self._drawn:
            self._canvas.delete(self._drawn.pop())

    def _accept(self, _: Any) -> None:
        self.accepted = [self._box(item) for item in self._drawn]
        self._window.destroy()

    def _box(self, item: int) -> Box:
        left, top, right, bottom = self._canvas.coords(item)
        return left, top, right - left, bottom - top
