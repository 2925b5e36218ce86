"""Time every command, library function and plugin call, as ratios to a baseline in the same run.

The baseline is `pretty_midi.PrettyMIDI(path)` merely loading the same files in one process.
Each case is a process of its own; its time is the median of a few runs, and its memory the peak
of its largest process. Needs MIDIMOOD_DATA and the `test` extra, on Linux.

Usage: python benchmarks/speed.py [folders|songs|growth|search|live|audio|scores]...
"""

import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

DATA = Path(os.environ["MIDIMOOD_DATA"])
MIDIMOOD = shutil.which("midimood", path=Path(sys.executable).parent)
CLIPS = DATA / "EMOPIA_2.2/midis"
LOAD = """
import pathlib, sys, pretty_midi
given = pathlib.Path(sys.argv[1])
for path in [x for x in given.rglob("*") if x.suffix.lower() in (".mid", ".midi")] or [given]:
    try: pretty_midi.PrettyMIDI(str(path))
    except Exception: pass
"""
MANY = "import sys, midimood as m; sum(1 for _ in m.classify_many(m.find_music(sys.argv[1])))"
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
assert done.returncode in (0, 1) and b"Traceback" not in done.stderr, done.stderr
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run(*command, times=1):
    """Return a process's seconds and megabytes."""
    meter = [sys.executable, "-c", METER, *map(str, command)]
    runs = [map(float, subprocess.check_output(meter).split()) for _ in range(times)]
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def python(script, path, times=1):
    return run(sys.executable, "-c", script, path, times=times)


def warm(call):
    call()
    return statistics.median(timeit.repeat(call, number=1, repeat=3))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*heads):
    print()
    row(*heads)
    row(*["---"] * len(heads))


def strung_together(seconds, path):
    """Write unlabelled pop piano, one song after another, to a length."""
    import numpy as np

    import midimood

    parts, clock = [], 0
    for song in midimood.find_music(DATA / "pop1k7"):
        parts.append(notes := midimood.read(song).notes.copy())
        for column in ("onset", "release", "end"):
            notes[column] += clock
        if (clock := notes["end"].max()) > seconds:
            break
    notes = np.concatenate(parts)
    path.write_bytes(midimood.to_midi(midimood.Piece(notes[notes["onset"] < seconds])))
    return path


def copies(count, folder):
    """Fill a folder with clips that all differ in their bytes."""
    clips = sorted(CLIPS.glob("*.mid"))
    for index in range(count):
        (path := folder / f"{index // 1000}/{index}.mid").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            clips[index % len(clips)].read_bytes() + b"NOTE\0\0\0\4" + index.to_bytes(4)
        )
    return folder


def folders(scratch):
    table(
        "rate over the baseline's",
        "`classify`",
        "`classify -j 1`",
        "`classify_many`",
        "`features`",
        "`report`",
    )
    for folder in (CLIPS, DATA / "classical", DATA / "midi-wild", DATA / "mirex/MIDIs"):
        base, _ = python(LOAD, folder)
        cases = [
            run(MIDIMOOD, "classify", folder, times=3),
            run(MIDIMOOD, "classify", folder, "-j", 1),
            python(MANY, folder),
            run(MIDIMOOD, "features", folder),
            run(MIDIMOOD, "report", folder, "-o", scratch / "a.html"),
        ]
        row(
            f"`{folder.relative_to(DATA)}`",
            *(f"{base / x:.1f} ({size:.0f} MB)" for x, size in cases),
        )


def songs(scratch):
    import pretty_midi

    import midimood

    paths = [
        sorted(CLIPS.glob("*.mid"))[500],
        strung_together(300, scratch / "5.mid"),
        strung_together(3000, scratch / "50.mid"),
    ]
    table("time over the baseline's", "clip", "5 minutes", "50 minutes")
    bases = [python(LOAD, path, 7)[0] for path in paths]
    for verb, *more in (
        ["classify"],
        ["timeline"],
        ["explain"],
        ["steer", "--to", "tense", "-o", scratch / "a.mid"],
        ["lights"],
        ["features"],
        ["report", "-o", scratch / "a.html"],
        ["timeline", "--plot", scratch / "a.png"],
    ):
        cases = [run(MIDIMOOD, verb, path, *more, times=5) for path in paths]
        name = f"`midimood {verb}{' --plot' * ('--plot' in more)}`"
        row(
            name,
            *(
                f"{x / base:.2f} ({size:.0f} MB)"
                for (x, size), base in zip(cases, bases, strict=True)
            ),
        )
    bases = [warm(partial(pretty_midi.PrettyMIDI, str(path))) for path in paths]
    for name in (
        "read",
        "classify",
        "extract_features",
        "timeline",
        "explain",
        "steer",
        "lights",
        "report",
    ):
        call = partial(getattr(midimood, name), **({"to": "tense"} if name == "steer" else {}))
        row(
            f"`{name}()`, warm",
            *(f"{warm(partial(call, x)) / base:.2f}" for x, base in zip(paths, bases, strict=True)),
        )


def growth(scratch):
    table("ten times the", "time", "memory")
    for name, small, large in (
        (
            "notes (50 and 500 minutes)",
            strung_together(3000, scratch / "a.mid"),
            strung_together(30_000, scratch / "b.mid"),
        ),
        (
            "files (2,000 and 20,000)",
            copies(2000, scratch / "few"),
            copies(20_000, scratch / "many"),
        ),
    ):
        (before, lean), (after, full) = (run(MIDIMOOD, "classify", path) for path in (small, large))
        row(name, f"{after / before:.1f} times", f"{lean:.0f} to {full:.0f} MB")


def search(scratch):
    folder = copies(10_000, scratch / "library")
    first, again = (run(MIDIMOOD, "search", folder, "--mood", "sad")[0] for _ in range(2))
    print(f"\nA repeated search of 10,000 files takes {again / first:.3f} of the first one's time.")


def live(scratch):
    import psutil

    import midimood

    listener, due, times, sizes = midimood.Listener(), 0, [], []
    for now, message in midimood.replay(strung_together(4200, scratch / "a.mid"), speed=math.inf):
        if message:
            listener.hear(now, message)
        if now >= due:
            due, start = due + 0.5, time.perf_counter()
            listener.update(now)
            times.append(time.perf_counter() - start)
            sizes.append(psutil.Process().memory_info().rss / 2**20)
    slow = statistics.quantiles(times[7200:], n=100)[-1]
    print(
        f"\nLive, after an hour: {slow * 1000:.1f} ms an update at the 99th percentile; "
        f"memory grew {sizes[-1] - sizes[600]:.1f} MB."
    )


def audio(scratch):
    import soundfile

    import midimood

    clip = DATA / "PMEmo/chorus/1.mp3"
    samples, rate = soundfile.read(clip)
    with soundfile.SoundFile(hour := scratch / "hour.flac", "w", rate, 2) as file:
        while file.frames < 3600 * rate:
            file.write(samples)
    table("times real time", "warm", "as a process")
    for name, path in (
        ("MP3 clip", clip),
        ("Opus clip", min((DATA / "panda4q/Q1").iterdir())),
        ("an hour of FLAC", hour),
    ):
        length, (seconds, size) = soundfile.info(path).duration, run(MIDIMOOD, "classify", path)
        row(
            name,
            f"{length / warm(partial(midimood.classify, path)):.0f}",
            f"{length / seconds:.0f} ({size:.0f} MB)",
        )


def scores(scratch):
    from music21 import corpus

    import midimood
    from midimood import music21 as plugin

    works = ("bach/bwv66.6", "mozart/k155/movement1", "beethoven/opus18no1/movement1.mxl")
    table("time over music21's parsing", "chorale", "short quartet movement", "long one")
    bases = [warm(partial(corpus.parse, work, forceSource=True)) for work in works]
    for name, call in {
        "classify": midimood.classify,
        "moods_by_measure": plugin.moods_by_measure,
        "annotate": plugin.annotate,
        "ValenceFeature": lambda score: plugin.ValenceFeature(score).extract(),
        "MoodConverter": lambda score: plugin.MoodConverter().write(
            score, "mood", scratch / "a.jsonl"
        ),
        "WindowedMood": lambda score: plugin.WindowedMood(score).extractData(),
    }.items():
        row(
            f"`{name}`",
            *(
                f"{warm(partial(call, corpus.parse(x))) / base:.2f}"
                for x, base in zip(works, bases, strict=True)
            ),
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("folders", "songs", "growth", "search", "live", "audio", "scores"):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["MIDIMOOD_CACHE"] = folder
            globals()[part](Path(folder))
