"""Further inputs: recordings, lyrics, skin conductance, pictures and ready tables."""
