"""Sphinx settings for build_site.py."""

from pathlib import Path

project = html_title = "seaml-lib"
extensions = ["myst_nb"]
include_patterns = ["*.md", "docs/*.md", "notebooks/*.ipynb", "notebooks/*/*.ipynb", "figures/**.md"]
include_patterns += ["notebooks/studies/*.md"]

html_theme = "furo"
html_static_path = ["_static"]
html_extra_path = ["_extra"]
html_css_files = ["site.css"]
html_js_files = ["tables.js"]
html_search_scorer = str(Path(__file__).parent / "_static" / "scorer.js")
html_copy_source = False
html_show_copyright = False

myst_enable_extensions = ["amsmath", "attrs_inline", "dollarmath", "html_image"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
suppress_warnings = ["myst.header"]
nb_execution_mode = "off"
nb_merge_streams = True
nb_render_markdown_format = "myst"

# The interface reference, whose pages reference.py writes.
extensions += ["sphinx.ext.autodoc", "numpydoc"]
include_patterns += ["reference/*.rst"]
smartquotes = False  # "auto" and --data must stay as they are typed
default_role = "literal"
autodoc_typehints = "none"
autosummary_generate = False
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

# The copy of MathJax that Jupyter distributes, so that no page asks the network for anything.
mathjax_path = "mathjax/MathJax.js?config=TeX-AMS-MML_HTMLorMML-full"
mathjax2_config = {
    "HTML-CSS": {
        "availableFonts": [],
        "preferredFont": None,
        "webFont": "STIX-Web",
        "imageFont": None,
        "linebreaks": {"automatic": True},
    },
    "tex2jax": {"processClass": "math"},  # MyST marks the rest of a page as not to be typeset
    "messageStyle": "none",
}
