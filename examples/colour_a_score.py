"""For a music21 user: the moods of a chorale, and a copy coloured by them."""

from music21 import corpus

import midimood.music21

midimood.music21.register()
chorale = corpus.parse("bwv66.6")
print("The chorale is", chorale.analyze("mood").word)
for measure in midimood.music21.moods_by_measure(chorale):
    print(f"bar {measure.number}: {measure.mood.word}, valence {measure.mood.valence:+.2f}")
print("Wrote", midimood.music21.annotate(chorale).write("musicxml", "coloured.musicxml"))
