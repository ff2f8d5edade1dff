"""The source code of Connect Four evaluation functions, which test students hand in."""

from support import ROOT

FOLDER = ROOT / "solutions/exercise-15"
LINES = (FOLDER / "solution.py").read_text(encoding="utf-8")
OWN, CONSTANT, NOISE, REVERSED = (
    (FOLDER / f"wrong/{name}.py").read_text(encoding="utf-8")
    for name in ("games-own", "constant", "noise", "sign-reversed")
)
