"""Setting up a stage's process for speed. DVC runs each in a new one, and a short one is mostly imports."""

import ctypes
import gc
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# scikit-learn and SciPy import these on their way in, and few stages use them.
_DEFERRED = ("numpy.f2py", "numpy.testing", "scipy.stats")
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def before_imports() -> None:
    gc.disable()  # imports make many objects and no garbage
    # pandera would import it, and with it pytest, for a feature that no stage uses.
    sys.modules.setdefault("hypothesis", None)  # type: ignore[arg-type]
    sys.meta_path.insert(0, _Deferrer())


def after_imports() -> None:
    gc.freeze()
    gc.enable()


def keep_freed_memory() -> None:
    """Each training step frees large arrays. glibc would give them back, and the next step get them anew."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # macOS has none
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


class _Deferrer:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _DEFERRED else None
        if spec:
            spec.loader = _OnFirstUse(name, str(spec.origin))
        return spec


class _OnFirstUse(SourceFileLoader):
    """importlib's own LazyLoader will not do: the next `import` statement sets it off."""

    def exec_module(self, module: ModuleType) -> None:
        state, run = vars(module), super().exec_module
        folders = state.pop("__path__")  # so that importing a module of the package is a use too

        def first_use(name: str) -> Any:
            del state["__getattr__"]
            state["__path__"] = folders
            run(module)
            return getattr(module, name)

        state["__getattr__"] = first_use
