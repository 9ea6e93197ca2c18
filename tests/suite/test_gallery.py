import re

from seaml_lib.suite import manifest
from seaml_lib.suite.gallery import write_gallery


def add_result(out, name, group):
    table = {"name": name, "kind": "table", "caption": "<i>x</i>", "files": [], "cells": [["a"], ["1"]]}
    run = {"format": manifest.FORMAT, "name": name, "group": group, "title": f"About {name}"}
    run |= {"outputs": [table], "parameters": {}, "versions": {}, "seeds": [0, 1, 2, 7]}
    manifest.save(run | {"wall_seconds": 1, "cpu_seconds": 1}, out)


def test_the_gallery_opens_with_the_findings_and_the_papers_results(tmp_path):
    groups = {
        "ablation": "studies",
        "mine": "elsewhere",
        "report": "paper",
        "table2": "paper",
        "fig4": "paper",
    }
    for name, group in groups.items():
        add_result(tmp_path, name, group)
    (tmp_path / "report.md").write_text("# A report\n\n## It works\n")
    page = write_gallery(tmp_path).read_text()

    assert re.findall('<(?:h3|details) id="(.*?)"', page) == ["fig4", "table2", "ablation", "report", "mine"]
    assert page.index('href="report.md"') < page.index("<li>It works</li>") < page.index("About fig4")
    assert 'href="executed/mine.ipynb"' in page
    assert "0 to 2, 7" in page
    assert "<i>x</i>" not in page
