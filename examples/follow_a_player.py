"""For a lighting designer: colours as a piece is played. `from_port()` hears a keyboard."""

import midimood

colour = None
for update in midimood.live(midimood.replay(midimood.example("journey"), speed=100)):
    if update.colour != colour:
        colour = update.colour
        print(f"{update.time:5.1f} s  {update.mood.word:5}  {colour}")
