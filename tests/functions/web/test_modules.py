"""The pages' modules import one way, counting those that are loaded on demand."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import functions.web

STATIC = Path(functions.web.__file__).resolve().parent / "static"
IMPORT = re.compile(r"""\b(?:from|import)\s*\(?\s*["'`](\.[^"'`]+)["'`]""")


def imports(module):
    for address in IMPORT.findall(module.read_text("utf-8")):
        # An address with a variable in it may name any other module that fits.
        found = {path.resolve() for path in module.parent.glob(re.sub(r"\$\{.*?\}", "*", address))}
        assert found, f"{module} imports {address}, which is not there"
        yield from found - {module}


def test_no_module_imports_itself_by_way_of_others():
    graph = {module: set(imports(module)) for module in STATIC.rglob("*.js")}
    assert {STATIC / "lib/desk.js", STATIC / "lib/sign-in.js"} <= graph[STATIC / "lib/session.js"]
    TopologicalSorter(graph).prepare()  # Raises with the circle, if there is one.
