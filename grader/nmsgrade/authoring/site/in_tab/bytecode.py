"""Compile nmslab, and the modules that a start imports. The build runs this, not the tab.

Bytecode for the other modules would only make the download larger.
"""

import marshal
import sys
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile
from zipimport import zipimporter

AT_THE_START = ["piplite", "pyodide_kernel", "in_tab.start", "numpy.random"]
AT_THE_START += ["nmslab.check", "nmslab.demo", "nmslab.drills", "nmslab.widgets"]
PACKAGES = Path(__file__).parents[1]
UNCHECKED = (1).to_bytes(4, "little")  # Python does not compare it with the source (PEP 552)


def write(target: str) -> None:
    """A zip of two folders: `standard` belongs in the standard library, `site` in site-packages."""
    for name in AT_THE_START:
        import_module(name)
    specs = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
    loaders = {Path(spec.origin): spec.loader for spec in specs if spec and spec.origin}
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted({*loaders, *PACKAGES.glob("nmslab/**/*.py")}):
            if isinstance(loader := loaders.get(path), zipimporter):
                name = f"standard/{path.relative_to(loader.archive)}c"
                archive.writestr(name, _compiled(loader.get_data(str(path)), path))
            elif path.suffix == ".py":
                name = f"site/{cache_from_source(path.relative_to(PACKAGES))}"
                archive.writestr(name, _compiled(path.read_bytes(), path))


def _compiled(source: bytes, path: Path) -> bytes:
    code = compile(source, path, "exec", dont_inherit=True)
    return MAGIC_NUMBER + UNCHECKED + source_hash(source) + marshal.dumps(code)
