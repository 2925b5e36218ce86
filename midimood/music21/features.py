"""Feature extractors for `music21.features.DataSet`."""

import math
from typing import Any

from music21 import features, stream

from midimood.features import extract_features, feature_names
from midimood.inference.classifying import classify
from midimood.mood import QUADRANTS, Mood
from midimood.music import Piece, read


class _Extractor(features.FeatureExtractor):
    isSequential, discrete, dimensions = True, False, 1
    stream: Any
    data: Any

    def getBlankFeature(self) -> Any:
        """`DataSet` puts this in place of a failure. Zeros would pass for a neutral mood."""
        feature = super().getBlankFeature()
        feature.vector = [math.nan] * self.dimensions
        return feature

    def setData(self, dataOrStream: Any) -> None:
        """Keep a stream as it is: music21 would make several copies of it, which go unused."""
        is_stream = isinstance(dataOrStream, stream.Stream)
        self.stream, self.data = (dataOrStream, None) if is_stream else (None, dataOrStream)

    def _piece(self) -> Piece:
        """Play the stream, once for all the extractors of one `DataInstance`."""
        if self.stream is not None:
            return read(self.stream)
        if not hasattr(self.data, "midimood_piece"):
            self.data.parseStream()
            self.data.midimood_piece = read(self.data.stream)
        return self.data.midimood_piece

    def _mood(self) -> Mood:
        return classify(self._piece())


class ValenceFeature(_Extractor):
    """Valence, from -1 to 1."""

    id, name, description = "MM1", "Valence", "How pleasant the music is, from -1 to 1."

    def process(self) -> None:
        self.feature.vector = [self._mood().valence]


class ArousalFeature(_Extractor):
    """Arousal, from -1 to 1."""

    id, name, description = "MM2", "Arousal", "How excited the music is, from -1 to 1."

    def process(self) -> None:
        self.feature.vector = [self._mood().arousal]


class QuadrantFeature(_Extractor):
    """The probabilities of Q1 to Q4."""

    id, name, description = "MM3", "Quadrant", "The probabilities of happy, tense, sad and calm."
    dimensions = len(QUADRANTS)

    def getAttributeLabels(self) -> list[str]:
        return list(QUADRANTS)

    def process(self) -> None:
        self.feature.vector = list(self._mood().probabilities.values())


class NoteFeatures(_Extractor):
    """All of midimood's named features of notes."""

    id, name, description = "MM4", "Note Features", "Harmony, rhythm, dynamics and more."
    dimensions = len(feature_names())

    def getAttributeLabels(self) -> list[str]:
        return list(feature_names())

    def process(self) -> None:
        self.feature.vector = list(extract_features(self._piece()).values())


EXTRACTORS = [ValenceFeature, ArousalFeature, QuadrantFeature]
