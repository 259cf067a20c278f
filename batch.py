"""Winded's commands, for `blender -b -P batch.py -- bake IN -o OUT`.

A script that is run this way has no package and no wheels, so this hands over to the installed
extension. It can be copied anywhere.
"""

import importlib
import importlib.util
import sys

_HOW_TO_INSTALL = (
    "winded: error: the Winded extension is not installed in this Blender;"
    " run `blender -c extension install-file -r user_default -e ZIP` with the zip for this"
    " platform and Python, which `make dist` builds"
)


def _package() -> str | None:
    """Enable the installed extension, and return its package name, or else pip's."""
    import addon_utils

    for module in addon_utils.modules():
        name: str = module.__name__
        if (
            name.startswith("bl_ext.")
            and name.endswith(".winded")
            and (addon_utils.check(name)[1] or addon_utils.enable(name))
        ):
            return name
    return "winded" if importlib.util.find_spec("winded") else None


if __name__ == "__main__":
    package = _package()
    if package is None:
        print(_HOW_TO_INSTALL, file=sys.stderr)
        sys.exit(2)
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    sys.exit(importlib.import_module(f"{package}.cli").main(arguments))
