"""The time at which each note last changed, by which Anki decides what to update."""
