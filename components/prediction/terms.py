"""What the models and tasks are called, and the colour that each model keeps in every chart."""

from analytics.model import clock
from analytics.prediction.scores import Model, Task
from components.base import words
from components.charts.figures import ACCENT, CONTRAST, MUTED

MODELS: dict[str, str] = {
    Model.SPMM: "SPMM",
    Model.FORECASTER: "Forecaster",
    Model.SAME_AS_NOW: "Same as now",
    Model.TIME_OF_DAY: "Time of day",
    Model.ALWAYS_OFF: "Always off",
    Model.ALWAYS_ON: "Always on",
}
SUBJECTS: dict[str, str] = {Model.SPMM: "the SPMM", Model.FORECASTER: "the forecaster"}
MEANINGS: dict[str, str] = {
    Model.SPMM: "The Support-Pruned Markov Model of the prediction paper. It predicts from which "
    "appliances were on in the last few steps, and in what order.",
    Model.FORECASTER: "Gradient-boosted trees that also know how long each state has lasted. "
    "Where they did not beat a baseline in training, that baseline is used.",
    Model.SAME_AS_NOW: "A baseline that learns nothing: it says that things will stay as they are.",
    Model.TIME_OF_DAY: "A baseline: on where it was on at that time on most training days.",
    Model.ALWAYS_OFF: "A baseline that always says off.",
    Model.ALWAYS_ON: "A baseline that always says on.",
}
COLOURS: dict[str, str] = {Model.SPMM: CONTRAST, Model.FORECASTER: ACCENT, "baseline": MUTED}


def duration_in_words(minutes: int) -> str:
    """Return minutes in words, such as "90 minutes", or "2 hours" where hours are whole."""
    if minutes > 60 and minutes % 60 == 0:
        return words.counted(minutes // 60, "hour")
    return words.counted(minutes, "minute")


def moment(minute: int, zone: str) -> str:
    """Return a minute since the epoch as a local date and time."""
    local = clock.to_local(minute, zone)
    return f"{words.day(local)}, {local:%H:%M}"


def case_title(task: Task, minutes: int) -> str:
    """Return the title of a task that looks this many minutes ahead."""
    titles = {Task.FAILED_SENSOR: "Failed sensor", Task.MAINS_ASSISTED: "Failed sensor, with mains"}
    return titles.get(task, f"On within {duration_in_words(minutes)}")


def share(ratio: float, digits: int = 1) -> str:
    """Return a fraction as a percentage, never rounded up to 100%."""
    highest = 1 - 10.0 ** -(digits + 2)
    return f"over {highest:.{digits}%}" if highest < ratio < 1 else words.percent(ratio, digits)
