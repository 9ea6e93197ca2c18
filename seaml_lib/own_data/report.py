"""What `seaml compare` writes: the models, the report page, and its tables and figures as files."""

import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from seaml_lib import save_model
from seaml_lib.files import atomic_write
from seaml_lib.own_data import exhibits
from seaml_lib.own_data.comparison import Comparison
from seaml_lib.own_data.exhibits import FigureExhibit, TableExhibit
from seaml_lib.own_data.models import LOGISTIC, fit_model
from seaml_lib.own_data.page import Command, Part, as_png, render_page
from seaml_lib.plots.style import use_style
from seaml_lib.publishing import tables

_MODEL_FILE = "model.npz"
_LOGISTIC_FILE = "logistic.npz"
_NO_PDF_METADATA = dict.fromkeys(["CreationDate", "Creator", "Producer"])


def file_names(*, has_pairs: bool) -> list[str]:
    """The files that ``write_report`` writes."""
    names = [_MODEL_FILE, "report.html", "verdict.txt"]
    figures = ["gains", "embedding", "feature_shares"]
    if has_pairs:
        figures.append("pair_distances")
    else:
        names.append(_LOGISTIC_FILE)
    for table in ("scores", "references", "confusion"):
        names += [f"{table}.csv", f"{table}.md", f"{table}.tex"]
    for figure in figures:
        names += [f"{figure}.csv", f"{figure}.png", f"{figure}.pdf"]
    return names


def write_report(comparison: Comparison, folder: Path, title: str, command_for: Callable[[Path], str]) -> str:
    """Write all the files, and return the summary for the terminal.

    ``command_for`` gives the command that applies a model's file. Nothing is written until all is ready, so
    that a failure never mixes new results with old ones.
    """
    problem = comparison.problem
    models = {_MODEL_FILE: fit_model(problem, comparison.verdict.best, seed=comparison.seed)}
    if problem.pairs is None:
        models[_LOGISTIC_FILE] = fit_model(problem, LOGISTIC)

    scores = exhibits.scores(comparison)
    confusion = exhibits.confusion(comparison)
    figures, files = _draw_figures(comparison)
    for table in (scores, exhibits.references(comparison), confusion):
        files |= _table_files(table)

    usage = _usage(comparison, folder, command_for)
    spaces = [figures[name] for name in ("embedding", "pair_distances") if name in figures]
    sections: dict[str, Sequence[Part]] = {
        "How to use it": usage,
        "Scores": [scores.shown, scores.caption, *figures["gains"], comparison.protocol],
        "Which classes are found": [confusion.shown, confusion.caption],
        "How the file was read": [list(problem.notes)],
        "The embedding": [part for parts in spaces for part in parts],
        "The features that matter": figures["feature_shares"],
    }
    summary = _summary(comparison, scores, confusion, usage)
    files["report.html"] = render_page(title, comparison.verdict.text, sections).encode()
    files["verdict.txt"] = summary.encode()

    for name, model in models.items():
        save_model(model, folder / name)
    for name, content in files.items():
        with atomic_write(folder / name, "wb") as file:
            file.write(content)
    return summary


def _draw_figures(comparison: Comparison) -> tuple[dict[str, list[Part]], dict[str, bytes]]:
    """Each figure's picture and caption for the page, and all the figures' files, both by name."""
    makers = [exhibits.gains, exhibits.embedding, exhibits.feature_shares]
    if comparison.problem.pairs is not None:
        makers.append(exhibits.pair_distances)
    parts: dict[str, list[Part]] = {}
    files: dict[str, bytes] = {}
    with matplotlib.rc_context(), warnings.catch_warnings():
        use_style()
        # Cropping and embedding TrueType fonts would take longer than the drawing.
        matplotlib.rcParams.update({"savefig.bbox": None, "pdf.fonttype": 3})
        # The font lacks some scripts. Names in those are whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for make in makers:
            exhibit = make(comparison, Figure())
            files |= _figure_files(exhibit)
            parts[exhibit.name] = [files[f"{exhibit.name}.png"], exhibit.caption]
    return parts, files


def _figure_files(exhibit: FigureExhibit) -> dict[str, bytes]:
    """The contents of a figure's CSV, PNG and PDF files, by file name."""
    png = as_png(exhibit.figure)
    pdf = io.BytesIO()
    exhibit.figure.set_layout_engine("none")  # the layout of the PNG stands
    exhibit.figure.savefig(pdf, format="pdf", metadata=_NO_PDF_METADATA)
    return {
        f"{exhibit.name}.csv": tables.to_csv(exhibit.numbers).encode(),
        f"{exhibit.name}.png": png,
        f"{exhibit.name}.pdf": pdf.getvalue(),
    }


def _table_files(table: TableExhibit) -> dict[str, bytes]:
    """The contents of a table's CSV, Markdown and LaTeX files, by file name."""
    return {
        f"{table.name}.csv": tables.to_csv(table.numbers).encode(),
        f"{table.name}.md": tables.to_markdown(table.shown, table.caption).encode(),
        f"{table.name}.tex": tables.to_latex(table.shown, table.caption, label=table.name).encode(),
    }


def _usage(comparison: Comparison, folder: Path, command_for: Callable[[Path], str]) -> list[str]:
    """The paragraphs that say which saved model to use, and with what command."""
    verdict = comparison.verdict
    if verdict.choice is None:
        return [f"There is nothing to use. The answers of {_MODEL_FILE} would be no better than guesses."]
    name = _LOGISTIC_FILE if verdict.choice == LOGISTIC else _MODEL_FILE
    return [
        f"{verdict.choice} has been fitted on all the data, and saved as {name}. This command applies it to "
        "the input that you gave. Put new input in its place.",
        Command(command_for(folder / name)),
    ]


def _summary(comparison: Comparison, scores: TableExhibit, confusion: TableExhibit, usage: list[str]) -> str:
    """The report as plain text, for the terminal and verdict.txt."""
    paragraphs = [
        comparison.verdict.text,
        scores.shown.to_string(index=False),
        f"{confusion.caption}\n{confusion.shown.to_string(index=False)}",
        "\n".join([*comparison.problem.notes, *comparison.protocol]),
        "\n".join(usage),
    ]
    return "\n\n".join(paragraphs) + "\n"
