"""The SPMM's settings, in words."""

from analytics.prediction.settings import GROUP_SIZE, MAX_K, MAX_M

# Each setting's label, its explanation, and the step of its control.
SPMM_SETTINGS = {
    "m": ("Window m", f"Steps that a model looks back, and ahead: 1 to {MAX_M}.", 1),
    "k": (
        "Longest sequence k",
        f"With the predicted appliance at its end: 2 to {MAX_K}. Each model sees up to "
        f"{GROUP_SIZE} appliances, so its size grows up to {GROUP_SIZE} times with each step of k.",
        1,
    ),
    "r": ("Support above r", "A sequence is kept when its support is above this: 0 up to 1.", 0.1),
}


def grouping_text(appliances: int) -> str:
    """Return why each model sees only some of this many appliances, or "" if it sees them all."""
    if appliances <= GROUP_SIZE:
        return ""
    return (
        f"Over {GROUP_SIZE} appliances the sequences explode. So each model sees its own appliance "
        f"and the {GROUP_SIZE - 1} whose state told most about it in training."
    )
