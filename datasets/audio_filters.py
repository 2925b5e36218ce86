"""Rebuild the stored mel and chroma filters from librosa."""

import librosa
import numpy as np

from midimood.media.recording import BANDS, FILTERS, LONG, SHORT
from midimood.media.sound import RATE


def filters():
    mel = librosa.filters.mel(sr=RATE, n_fft=SHORT, n_mels=BANDS, fmin=40, fmax=5000)
    chroma = librosa.filters.chroma(sr=RATE, n_fft=LONG, ctroct=4.3, octwidth=1.2)
    bass = librosa.filters.chroma(sr=RATE, n_fft=LONG, ctroct=2.0, octwidth=0.6)
    return {"mel": mel.T, "chroma": chroma.T, "bass": bass.T}


if __name__ == "__main__":
    np.savez_compressed(FILTERS, **filters())
