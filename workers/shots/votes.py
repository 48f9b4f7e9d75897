"""Weighing cues of which none is sure by itself."""


def vote(value: float, *, no: float, yes: float) -> float:
    """-1 at the value that is usual for mere movement, and +1 at the one that is usual for a transition.

    No cue counts for more than 1 in favour, so that several must agree; one can count 2 against.
    """
    return min(1.0, max(-2.0, 2 * (float(value) - no) / (yes - no) - 1))
