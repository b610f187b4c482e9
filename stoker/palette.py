"""One meaning per colour, on pages and in workbooks. The hues are Okabe and Ito's, which
colour-blind readers can tell apart.
"""

from engine.cleaning.recipe import Rule
from engine.split import Part

MEASURED = "#3D4A57"
PREDICTED = "#0072B2"
BAND = "#9CC7E3"
UNCORRECTED = "#7A5195"
CAUTION = "#E69F00"
REMOVED = "#D55E00"
FAINT = "#AEB7C0"

LINES = {
    "low": BAND,
    "high": BAND,
    "measured": MEASURED,
    "raw": UNCORRECTED,
    "predicted": PREDICTED,
    "floor": REMOVED,
    "ceiling": REMOVED,
}
PARTS = {Part.TRAINING: "#8896A4", Part.VALIDATION: "#009E73", Part.TEST: "#CC79A7"}
RUNS = (PREDICTED, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C7A00", "#7A5195")
RULES = dict.fromkeys(Rule, FAINT) | {
    Rule.EXCLUDED: "#882255",
    Rule.STOPPED: "#56B4E9",
    Rule.LIMITS: "#8C7A00",
    Rule.FROZEN: "#332288",
    Rule.SPIKE: REMOVED,
    Rule.SIGMA: "#CC79A7",
    Rule.MISSING: CAUTION,
    Rule.UNSTEADY: "#009E73",
}
