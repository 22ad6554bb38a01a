"""Track one video with OpenCV's CSRT for `tracking.py`, in a Python that has opencv-contrib.

Takes the video and the first box as JSON; prints the boxes and CPU seconds of each update.
"""

import json
import sys
import time

import cv2


def main(path: str, first_box: str) -> None:
    cv2.setNumThreads(1)
    video = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    box = [round(value) for value in json.loads(first_box)]
    tracker = cv2.TrackerCSRT.create()
    tracker.init(video.read()[1], box)
    boxes, seconds = [], []
    while (frame := video.read()[1]) is not None:
        start = time.process_time()
        found, moved = tracker.update(frame)
        seconds.append(time.process_time() - start)
        box = moved if found else box
        boxes.append(box)
    print(json.dumps([boxes, seconds]))


if __name__ == "__main__":
    main(*sys.argv[1:])
