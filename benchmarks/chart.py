"""Draws the JSON of `run.py` as bars: `chart.py FIGURES.json PICTURE.svg`."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

COLORS = {
    "piragua": "#c2410c",
    "openvino": "#475569",
    "onnxruntime": "#94a3b8",
    "paddle": "#cbd5e1",
}


def main(figures, picture):
    rows = json.loads(Path(figures).read_text())["rows"]
    plt.rcParams |= {"svg.fonttype": "none", "font.size": 9}
    _, axes = plt.subplots(figsize=(7.5, 5.5), layout="constrained")
    for position, (engine, color) in enumerate(COLORS.items()):
        ratios = [row["engines"][engine]["ratio"] for row in rows]
        places = np.arange(len(rows)) + 0.2 * (position - 1.5)
        bars = axes.barh(places, ratios, 0.2, color=color, label=engine)
        if engine == "piragua":
            axes.bar_label(bars, fmt="%.2fx", padding=3)
    axes.axvline(1, color="black", linewidth=0.6)
    axes.set_yticks(range(len(rows)), [row["row"] for row in rows])
    axes.set_xlabel("Speed, as a multiple of the fastest peer's")
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.legend(frameon=False, loc="lower right")
    axes.spines[["top", "right"]].set_visible(False)
    plt.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
