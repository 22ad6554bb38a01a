"""`python -m evaluation.trax_server NAME`: a tracker for the VOT toolkit to drive over TraX."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from data_prep.labels.regions import upright
from evaluation.specs import parse_spec
from skimtrack.boxes import as_box
from skimtrack.errors import InputError, run_command
from skimtrack.images import read_image
from skimtrack.tracking import create_many


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser("python -m evaluation.trax_server", description=__doc__)
    parser.add_argument("tracker", metavar="NAME[@BUNDLE][,KEY=VALUE]...")
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core")
    args = parser.parse_args(argv)
    return run_command(lambda: _serve(args.tracker, args.threads))


def _serve(spelling: str, threads: int | None) -> None:
    try:
        from trax import TraxStatus
        from trax.image import Image
        from trax.region import Rectangle, Region
        from trax.server import Server
    except ModuleNotFoundError:
        raise InputError("TraX is missing: pip install 'skimtrack-train[vot]'") from None

    spec = parse_spec(spelling)
    (tracker,) = create_many(1, spec.name, spec.weights, threads, spec.settings)
    shapes = [Region.RECTANGLE, Region.POLYGON]
    with Server(shapes, [Image.PATH], tracker_name=spec.name) as server:
        while (request := server.wait()).type != TraxStatus.QUIT:
            image = read_image(Path(request.image["color"].path()))
            if request.type == TraxStatus.INITIALIZE:
                ((region, _),) = request.objects
                if region.type == Region.POLYGON:
                    box = as_box(
                        upright([value for point in region for value in point], as_vot=True)
                    )
                else:
                    box = region.bounds()
                tracker.init(image, box)
                properties = {}
            else:
                result = tracker.update(image)
                box, properties = result.box, {"confidence": result.score}
            server.status([(Rectangle.create(*box), properties)])


if __name__ == "__main__":
    sys.exit(main())
