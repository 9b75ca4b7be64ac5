"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import os
import re
from collections.abc import Callable
from typing import Any
from unittest.mock import patch


def repeat(function: Callable[..., Any], times: int, *args: Any) -> tuple[Any, ...]:
    return tuple(function(*args) for _ in range(times))


def close_figures() -> None:
    from matplotlib import pyplot

    pyplot.close("all")


def saved_chart(plot: Callable[[list[str], str], Any], words: list[str], path: str) -> Any:
    """Describe the figure as it was when it was saved, or return None if `path` was not written."""
    from matplotlib import pyplot
    from matplotlib.backend_bases import FigureCanvasBase

    charts = []
    save = FigureCanvasBase.print_figure

    def save_and_describe(canvas: Any, *args: Any, **options: Any) -> None:
        save(canvas, *args, **options)
        charts.append(_describe(canvas.figure))

    with patch.object(FigureCanvasBase, "print_figure", save_and_describe), \
            patch.object(pyplot, "show", lambda *args, **options: None):
        plot(words, path)
    return charts[-1] if charts and os.path.isfile(path) else None


def _describe(figure: Any) -> dict[str, Any]:
    from matplotlib.container import BarContainer

    chart: dict[str, Any] = {"bars": [], "title": figure.get_suptitle(), "count_label": ""}
    for axes in figure.axes:
        chart["title"] += "".join(map(axes.get_title, ("left", "center", "right")))
        for group in (each for each in axes.containers if isinstance(each, BarContainer)):
            is_sideways = group.orientation == "horizontal"
            chart["bars"] += [(_labels(axes, bar, is_sideways),
                               bar.get_width() if is_sideways else bar.get_height())
                              for bar in group]
            chart["count_label"] = (axes.get_xlabel() or figure.get_supxlabel() if is_sideways
                                    else axes.get_ylabel() or figure.get_supylabel())
    return chart


def _labels(axes: Any, bar: Any, is_sideways: bool) -> list[str]:
    """Return the words that name a bar: at its tick, written on it, or in the legend."""
    across = int(is_sideways)
    middle, thickness = bar.get_center()[across], (bar.get_width(), bar.get_height())[across]
    axis = (axes.xaxis, axes.yaxis)[across]
    ticks = sorted((abs(place - middle), label.get_text())
                   for place, label in zip(axis.get_ticklocs(), axis.get_ticklabels()))
    texts = [text for _, text in ticks[:1]]
    for text in axes.texts:
        place = axis.convert_units(getattr(text, "xy", text.get_position())[across])
        if abs(place - middle) <= abs(thickness) * 0.55:
            texts.append(text.get_text())
    for legend in filter(None, [axes.get_legend(), *axes.figure.legends]):
        texts += [text.get_text() for key, text in zip(legend.legend_handles, legend.get_texts())
                  if hasattr(key, "get_facecolor") and key.get_facecolor() == bar.get_facecolor()]
    return re.findall(r"[^\W\d]+", " ".join(texts).lower())
