"""For a composer: label a folder of cues, and look closer at the most doubtful.

Usage: python examples/label_cues.py [FOLDER]
"""

import sys

import midimood

folder = sys.argv[1] if sys.argv[1:] else midimood.example().parent
paths = list(midimood.find_music(folder))
moods = {}
for path, result in zip(paths, midimood.classify_many(paths), strict=True):
    if isinstance(result, midimood.Failure):
        print(f"skipped {path}: {result.error}")
    else:
        moods[path] = result
        print(f"{result.word:6}{result.confidence:4.0%}  {path}")

doubtful = min(moods, key=lambda path: moods[path].confidence)
print(f"\nListen to {doubtful}:")
for section in midimood.timeline(doubtful).sections:
    print(f"  {section.mood.word} from {section.start:.0f} s")
