"""The one place where the site changes the Python side of JupyterLite's kernel."""

import sys
from typing import Any

from . import completion, files, packages


def install() -> None:
    """Wrap the kernel's `run` and `complete`, and replace the way that it loads packages."""
    module = sys.modules["pyodide_kernel.kernel"]
    run, complete = module.PyodideKernel.run, module.PyodideKernel.complete

    async def run_on_site(kernel: Any, code: str) -> dict[str, Any]:
        if code.startswith(files.REQUEST):
            return files.answer(code)
        return packages.explain_missing(await run(kernel, code))

    def complete_on_site(kernel: Any, code: str, cursor: int) -> Any:
        completion.load_jedi()
        return complete(kernel, code, cursor)

    module.PyodideKernel.run = run_on_site
    module.PyodideKernel.complete = complete_on_site
    vars(module)["_load_packages_from_imports"] = packages.load_if_reachable
