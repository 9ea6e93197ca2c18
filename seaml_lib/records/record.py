"""One record: NAME.csv, with a row for each task, and NAME.json, with what the rows have in common.

A row holds the task's labels, its `settings`, its results and a `checksum`. The JSON file holds the defaults
that `settings` leaves out, the commits and versions that computed the rows, and a checksum of its own.
A new result is appended, so that it survives a kill. Of two rows with the same settings, the later counts.
"""

import csv
import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from seaml_lib.experiments.settings import Defaults, Describer
from seaml_lib.experiments.tasks import Row, Task, TaskFunction
from seaml_lib.files import ignored_folder, write_text
from seaml_lib.records import format1
from seaml_lib.records.cells import from_cell, to_cell

Cells = dict[str, str]  # one row, by column
Origin = dict[str, Any]  # a commit, and the versions of Python and the packages

FORMAT = 2
CHECKSUM_LENGTH = 8
LONGEST_CELL = 2**31 - 1


class RecordDamaged(ValueError):
    """A record's files are not as they were written."""


class Record:
    """The record `records/NAME.csv` of an output folder. It is empty if there is no such file."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.path = folder / "records" / f"{name}.csv"
        self.header_path = folder / "records" / f"{name}.json"
        self._load()

    def settings_of(self, function: TaskFunction, tasks: Iterable[Task]) -> dict[Task, str]:
        """The key of each task's row: its arguments in words, as in the column `settings`."""
        describer = Describer(self.defaults)
        return {task: describer.call(function, task.arguments) for task in tasks}

    def result(self, settings: str) -> Row:
        """The results, by name, of the row whose column `settings` holds this text."""
        cells = self.rows[settings]
        return {name: from_cell(cells.get(name, "")) for name in self.result_columns}

    def add(self, function: TaskFunction, task: Task, result: Row, origin: Origin) -> None:
        """Write a task's result as a row. `origin` is the commit and the versions that computed it."""
        reserved = {"settings", "checksum"} & {*task.labels, *result}
        if reserved:
            raise ValueError(f"A record has its own column {reserved.pop()!r}. Give yours another name.")
        with self._writing():
            describer = Describer(self.defaults)
            settings = describer.call(function, task.arguments)
            self._extend_header(describer.defaults, origin)
            columns_before = self.columns
            self._extend_columns(task.labels, result)
            values = task.labels | result
            cells = {name: to_cell(value) for name, value in values.items()}
            self.rows[settings] = cells | {"settings": settings}
            if self._ends_cleanly and self.columns == columns_before:
                with self.path.open("a", encoding="utf-8", newline="") as file:
                    file.write(self._as_csv([self.rows[settings]]))
            else:
                self._write_rows()

    def tidy(self, last: Sequence[str]) -> None:
        """Rewrite the file without superseded rows, ending with those whose settings `last` lists."""
        with self._writing():
            for settings in last:
                self.rows[settings] = self.rows.pop(settings)
            self._write_rows()

    def copy_if_absent(self, other: "Record") -> None:
        """Copy the two files of `other` to this record, unless it has a file already."""
        with self._writing():
            if not self.path.exists() and other.path.exists():
                write_text(self.header_path, other.header_path.read_text("utf-8"))
                write_text(self.path, other.path.read_text("utf-8"))
                self._load()

    @property
    def columns(self) -> list[str]:
        return [*self.label_columns, "settings", *self.result_columns, "checksum"]

    def _load(self) -> None:
        """Set every attribute from the two files, or to empty without them. Raises `RecordDamaged`."""
        self.rows: dict[str, Cells] = {}  # by their settings
        self.label_columns: list[str] = []
        self.result_columns: list[str] = []
        self.defaults: Defaults = {}
        self.origins: list[Origin] = []
        self.format = FORMAT
        self._ends_cleanly = False
        self._stamp = self._stamp_on_disk()
        if not self.path.exists():
            return
        try:
            text = self.path.read_bytes().decode("utf-8-sig")
            self._read_header(json.loads(self.header_path.read_bytes()))
            self._read_rows(text)
        except (ValueError, FileNotFoundError, csv.Error) as error:
            raise RecordDamaged(
                f"The record {self.path} cannot be used: {error}. Restore it, or delete it with "
                f"{self.header_path.name} and let the paper profile compute it again."
            ) from None

    def _read_header(self, header: Any) -> None:
        """Take the defaults and the origins from the parsed JSON file, which in format 1 is a list."""
        if isinstance(header, list):
            self.format = 1
            self.defaults = format1.defaults()
            self.origins = header
            return
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise ValueError(f"{self.header_path.name} is damaged, or from a newer version of seaml_lib")
        if header.pop("checksum", None) != checksum(header):
            raise ValueError(f"{self.header_path.name} has been changed since it was written")
        self.defaults = header["defaults"]
        self.origins = header["origins"]

    def _read_rows(self, text: str) -> None:
        """Take the columns and the rows from the CSV file's text, and refuse a row that was changed."""
        csv.field_size_limit(LONGEST_CELL)
        lines = [line for line in csv.reader(io.StringIO(text, newline="")) if line]
        columns = lines.pop(0) if lines else []
        has_checksums = columns[-1:] == ["checksum"]
        if "settings" not in columns or not (has_checksums or self.format == 1):
            raise ValueError("it lacks the column 'settings' or 'checksum'")
        settings_at = columns.index("settings")
        self.label_columns = columns[:settings_at]
        self.result_columns = [name for name in columns[settings_at + 1 :] if name != "checksum"]
        self._ends_cleanly = text.endswith("\n")
        if has_checksums and lines and not self._ends_cleanly and _is_cut_short(lines[-1], columns):
            lines.pop()  # its writer was killed, or the disk was full
        for number, line in enumerate(lines, start=2):
            if len(line) != len(columns):
                raise ValueError(f"line {number} has {len(line)} cells for {len(columns)} columns")
            cells = dict(zip(columns, line, strict=True))
            if not has_checksums:
                cells |= {name: format1.upgrade_cell(cells[name]) for name in self.result_columns}
            elif cells.pop("checksum") != _row_checksum(cells):
                labels = ", ".join(f"{name} {cells[name]}" for name in self.label_columns if cells[name])
                raise ValueError(f"line {number} ({labels}) does not match its checksum, so it was changed")
            self.rows[cells["settings"]] = cells

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Hold the record's lock, and first read what another run in this folder has written."""
        with FileLock(ignored_folder(self.folder / ".cache") / f"{self.path.stem}.lock"):
            if self._stamp != self._stamp_on_disk():
                self._load()
            yield
            self._stamp = self._stamp_on_disk()

    def _stamp_on_disk(self) -> tuple[int, int] | None:
        """The CSV file's size and time of change, which reveal another writer. None without a file."""
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def _extend_header(self, defaults: Defaults, origin: Origin) -> None:
        """Store these defaults and this origin in the JSON file, unless it has them already."""
        if self.format == FORMAT and defaults == self.defaults and origin in self.origins:
            return
        self.defaults = defaults
        if origin not in self.origins:
            self.origins.append(origin)
        self._write_header()

    def _extend_columns(self, labels: Iterable[str], results: Iterable[str]) -> None:
        """Add the columns that are new. A name that is both a label and a result counts as a result."""
        self.result_columns = list(dict.fromkeys([*self.result_columns, *results]))
        all_labels = dict.fromkeys([*self.label_columns, *labels])
        self.label_columns = [name for name in all_labels if name not in self.result_columns]

    def _write_header(self) -> None:
        """Write the JSON file, and so bring a record of format 1 up to date."""
        if self.format == 1:
            self._write_rows()  # first, because a header of today's format demands the checksums
            self.format = FORMAT
        header = {"format": FORMAT, "defaults": self.defaults, "origins": self.origins}
        write_text(self.header_path, json.dumps(header | {"checksum": checksum(header)}, indent=1) + "\n")

    def _write_rows(self) -> None:
        """Write the whole CSV file anew."""
        headings = _csv_lines([self.columns])
        write_text(self.path, headings + self._as_csv(self.rows.values()))
        self._ends_cleanly = True

    def _as_csv(self, rows: Iterable[Cells]) -> str:
        """These rows as lines of CSV, each ending in its checksum."""
        columns = self.columns
        signed = (cells | {"checksum": _row_checksum(cells)} for cells in rows)
        return _csv_lines([cells.get(name, "") for name in columns] for cells in signed)


def checksum(content: Any, length: int = CHECKSUM_LENGTH) -> str:
    """A few characters that change with any change of something that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:length]


def _row_checksum(cells: Cells) -> str:
    """The checksum of a row's filled cells, so that a new column changes no old row's checksum."""
    return checksum({name: cell for name, cell in cells.items() if cell})


def _is_cut_short(line: list[str], columns: list[str]) -> bool:
    """Whether a line lacks cells, or a part of the checksum that ends it."""
    return len(line) < len(columns) or len(line[-1]) < CHECKSUM_LENGTH


def _csv_lines(lines: Iterable[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()
