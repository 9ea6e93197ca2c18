"""The playground: a widget that solves its problems in the browser, and so also runs as a static page.

The Python files hand it a state, and read that back. The rest is plain JavaScript. ``model/`` solves,
``state/`` checks settings and writes addresses, ``files/`` reads tables and writes Python, and ``words/``
holds the text. None of those touches the page. ``drawing/`` does, and ``app.js`` stands between.
"""

from seaml_lib.playground.settings import SETTINGS
from seaml_lib.playground.widget import Playground

__all__ = ["SETTINGS", "Playground"]
