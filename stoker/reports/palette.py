"""One meaning per colour, on pages and in workbooks. Colours that share a chart stay apart under
each kind of colour blindness.
"""

from engine.data.split import Part

MEASURED = "#22292F"
RAW = "#D5DBE1"
"""Measured, before cleaning."""
PREDICTED = "#0072B2"
UNCORRECTED = "#35B5A5"
"""Predicted, before measurements corrected it."""
BAND = "#9CC7E3"
CAUTION = "#E69F00"
REMOVED = "#D55E00"
"""Missing, struck by a rule, or not predicted."""
ALARM = "#A50026"

LINES = {
    "low": BAND,
    "high": BAND,
    "measured": MEASURED,
    "raw": UNCORRECTED,
    "predicted": PREDICTED,
    "floor": ALARM,
    "ceiling": ALARM,
}
PARTS = {Part.TRAINING: "#AEB7C0", Part.VALIDATION: "#228833", Part.TEST: "#882E72"}
RIVALS = (PREDICTED, "#B5A642", "#56B4E9", "#6A1FC2")
"""For predictions side by side."""
