"""Evaluating trackers on clips: run, file the results, and score."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from data_prep.clips import Clip
from data_prep.digests import digest
from evaluation.outcome import Evaluation
from evaluation.protocols import Protocol, choose_protocol
from evaluation.results.folders import read_results, write_results
from evaluation.results.layouts import file_name
from evaluation.runner import Entrant, run_all
from evaluation.runs import Run
from evaluation.scoring import score
from evaluation.specs import TrackerSpec
from evaluation.workspace import RESULTS, SCORES, Workspace
from skimtrack.errors import InputError
from skimtrack.files import write_text

__all__ = ["Evaluation", "evaluate"]


def evaluate(
    clips: Iterable[Clip],
    trackers: Sequence[TrackerSpec],
    out: Path,
    *,
    protocol: str | None = None,
    workers: int = 1,
    results: Mapping[str, Path] | None = None,
    notes: Sequence[str] = (),
) -> Evaluation:
    """Run `trackers` and score them beside the stored `results` of others, keyed by label.

    Writes result files and `scores.json` under `out`, and reuses the finished runs that it finds
    there. Each worker uses one thread; a lone worker is this process, and limits it likewise.
    """
    clips, results = list(clips), results or {}
    _check(clips, [*(spec.title for spec in trackers), *results], workers)
    rules = choose_protocol(protocol, clips)
    clips = list(map(rules.restage, clips)) if rules.restage else clips
    entrants = [Entrant.of(spec) for spec in trackers]
    stored = {label: read_results(Path(path), rules, clips) for label, path in results.items()}

    workspace = Workspace(Path(out))
    with workspace.locked():
        tracked = run_all(entrants, clips, rules.plan, workspace.cache, workers)
        ours = {spec.title: runs for spec, runs in zip(trackers, tracked, strict=True)}
        evaluation = _score_all(rules, clips, entrants, ours | stored)
        evaluation.notes.extend(notes)
        summary = evaluation.to_json()
        # Scores alone cannot tell evaluations apart when the labels are withheld.
        inputs = [(e.spec.title, e.fingerprint, c.fingerprint) for e in entrants for c in clips]
        if shelf := workspace.make_room(digest(summary, inputs)):
            evaluation.notes.append(f"The outputs of the previous evaluation are now in {shelf}.")
        if ours and not (workspace.folder / RESULTS).exists():
            with workspace.new_results() as folder:
                for label, runs in ours.items():
                    write_results(folder / file_name(label), rules, clips, runs)
        write_text(workspace.folder / SCORES, summary)
    return evaluation


def _check(clips: Sequence[Clip], labels: Sequence[str], workers: int) -> None:
    if workers < 1:
        raise InputError(f"workers must be at least 1, got {workers}")
    for kind, names in (("sequences", [clip.name for clip in clips]), ("trackers", labels)):
        if not names:
            raise InputError(f"there are no {kind} to evaluate")
        name, uses = Counter(map(file_name, names)).most_common(1)[0]
        if uses > 1:
            raise InputError(f"{uses} {kind} are named {name!r}; each needs a name of its own")


def _score_all(
    protocol: Protocol,
    clips: Sequence[Clip],
    entrants: Sequence[Entrant],
    runs: Mapping[str, Mapping[str, list[Run]]],
) -> Evaluation:
    notes = []
    scorable = [clip for clip in clips if clip.labelled[1:].any()]
    if len(scorable) < len(clips):
        notes.append(
            f"Not scored: {len(clips) - len(scorable)} of {len(clips)} sequences, which have no "
            "labels after the first frame. Submit their result files to the benchmark's server."
        )
    seen = _seen_in_training(scorable, entrants)
    # The same sequences count for every tracker, or their scores could not be compared.
    left_out = frozenset(seen if len(seen) < len(scorable) else ())
    if left_out:
        notes.append(f"Seen in training, and left out of the headline: {', '.join(seen)}.")
    elif seen:
        labels = dict.fromkeys(label for labels in seen.values() for label in labels)
        notes.append(
            "Every sequence was seen in training, so none is left out. Expect less on new "
            f"videos from: {'; '.join(labels)}."
        )
    cards = {label: score(protocol, scorable, runs[label], left_out) for label in runs if scorable}
    specs = [entrant.spec for entrant in entrants]
    return Evaluation(protocol, scorable, specs, cards, seen, left_out, notes)


def _seen_in_training(clips: Sequence[Clip], entrants: Sequence[Entrant]) -> dict[str, list[str]]:
    """Benchmarks share videos under names that differ in case, such as BlurCar1 and blurcar1."""
    known = {e.spec.title: {name.casefold() for name in e.trained_on} for e in entrants}
    return {
        clip.name: labels
        for clip in clips
        if (labels := [label for label, names in known.items() if clip.name.casefold() in names])
    }
