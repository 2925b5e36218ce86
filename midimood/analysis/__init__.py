"""What can be done with moods: timelines, reasons, edits, search and lights."""
