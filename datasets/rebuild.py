"""Rebuild the bundled models from the corpora in MIDIMOOD_DATA, with seed 0.

Usage: python datasets/rebuild.py [notes|audio|lyrics|picture]...
"""

import sys

from midimood.inference.model import BUNDLED
from midimood.training import Recipe, train

CORPORA = {"notes": "emopia", "audio": "panda4q", "lyrics": "nju", "picture": "oasis"}

if __name__ == "__main__":
    for medium in sys.argv[1:] or CORPORA:
        train(CORPORA[medium], recipe=Recipe(seed=0)).save(BUNDLED / f"{medium}.onnx")
