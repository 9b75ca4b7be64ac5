"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import os
from collections.abc import Callable
from typing import Any
from unittest.mock import patch


def repeat(function: Callable[..., Any], times: int, *args: Any) -> list[Any]:
    return [function(*args) for _ in range(times)]


def saved_chart(plot: Callable[[list[str], str], Any], words: list[str], path: str) -> Any:
    """Describe the figure as it was when it was saved, or give None if `path` was not written."""
    from matplotlib import pyplot
    from matplotlib.backend_bases import FigureCanvasBase

    charts = []
    save = FigureCanvasBase.print_figure

    def save_and_describe(canvas: Any, *args: Any, **options: Any) -> None:
        save(canvas, *args, **options)
        charts.append(_describe(canvas.figure))

    pyplot.close("all")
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
            if group.orientation == "horizontal":
                chart["bars"] += [(_label(axes.yaxis, bar.get_center()[1]), bar.get_width())
                                  for bar in group]
                chart["count_label"] = axes.get_xlabel() or figure.get_supxlabel()
            else:
                chart["bars"] += [(_label(axes.xaxis, bar.get_center()[0]), bar.get_height())
                                  for bar in group]
                chart["count_label"] = axes.get_ylabel() or figure.get_supylabel()
    return chart


def _label(axis: Any, position: float) -> str:
    """Give the text of the tick nearest to a bar."""
    ticks = zip(axis.get_ticklocs(), axis.get_ticklabels())
    return min(((abs(place - position), label.get_text().lower()) for place, label in ticks),
               default=(0, ""))[1]
