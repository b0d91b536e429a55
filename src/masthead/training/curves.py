"""A run's history, for the eye and for a spreadsheet."""

import csv
from pathlib import Path

from matplotlib.figure import Figure


def write_curves(history: list[dict[str, float]], folder: Path) -> None:
    """Leave curves.csv and curves.png."""
    with (folder / "curves.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, history[0])
        table.writeheader()
        table.writerows(history)
    names = [name for name in history[0] if name != "minutes"]
    figure = Figure(figsize=(3.2 * len(names), 3), layout="constrained")
    for axes, name in zip(figure.subplots(ncols=len(names)), names, strict=True):
        axes.plot([row["minutes"] for row in history], [row[name] for row in history])
        axes.set(xlabel="minutes", title="learning rate" if name == "learning_rate" else f"{name} loss")
    figure.savefig(folder / "curves.png", dpi=110)
