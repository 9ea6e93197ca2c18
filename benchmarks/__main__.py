"""``python -m benchmarks [NAME ...]``: run benchmarks, print them and write benchmarks/results/NAME.csv."""

import argparse
import importlib
from pathlib import Path

from seaml_lib.files import write_text

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("[a-z]*.py") if "\ndef run(" in path.read_text("utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    unknown = set(names) - set(NAMES)
    if unknown:
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(NAMES)}")
    for name in names:
        results = importlib.import_module(f"benchmarks.{name}").run()
        if results.empty:
            continue
        write_text(FOLDER / "results" / f"{name}.csv", results.to_csv(index=False, float_format="%.4g"))
        table = results.to_string(index=False, float_format="{:.4g}".format, na_rep="")
        print(f"\n{name}\n{table}", flush=True)


if __name__ == "__main__":
    main()
