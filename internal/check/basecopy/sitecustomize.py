# Makes Python import a project from its scratch copy, even where an editable
# install in a shared environment names the working tree. belay puts MOVES, a
# list of [original, copy] folders, above this text.
import os
import sys


def moved(path):
    if not isinstance(path, str) or not os.path.isabs(path):
        return path
    for name in (os.path.normpath(path), os.path.realpath(path)):
        for original, copy in MOVES:
            if name == original or name.startswith(original + os.sep):
                return path if original == copy else copy + name[len(original):]
    return path


class CopyFinder:
    """Corrects the answers of import hooks, which do not go by sys.path."""

    def find_spec(self, name, path=None, target=None):
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return self.relocate(spec)
        return None

    def relocate(self, spec):
        folders = list(spec.submodule_search_locations or [])
        copies = [moved(folder) for folder in folders]
        if copies != folders:
            spec.submodule_search_locations = copies
        origin = moved(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError("No module named %r" % spec.name, name=spec.name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(spec.name, origin, submodule_search_locations=spec.submodule_search_locations)


def run_hidden_sitecustomize():
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec is not None and spec.loader is not None:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        vars(module)["hidden_by"] = this  # keeps this module alive
        spec.loader.exec_module(module)


this = sys.modules[__name__]
sys.path[:] = [moved(entry) for entry in sys.path]
sys.meta_path.insert(0, CopyFinder())
run_hidden_sitecustomize()
