"""Hears which modules a Python loads, which files it reads and which programs it starts. PYTEST_DONT_REWRITE

Tests replace parts of os and sys, so all that is needed of them is taken when this module loads.
"""
import sys
from os import O_APPEND, O_TRUNC, O_WRONLY, close, environ, fsdecode, fsencode, getcwd, sep, stat, write
from os import open as open_descriptor
from os.path import dirname, isabs, join
from sys import _getframe

TYPE_CHECKING = False  # importing typing would slow the start of every Python
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

HERE = dirname(__file__)
ROOT = ""  # set by sitecustomize
VARIABLE = "BELAY_UNIT"  # tells a child the log, and the number under which to report there
PROBES = ("uname", "ldconfig", "sw_vers", "sysctl", "lsb_release", "getconf", "hostname", "nproc", "ver")
PREFIXES = tuple({prefix + sep for prefix in (sys.prefix, sys.base_prefix, sys.exec_prefix)})
PYTEST = sep + "_pytest" + sep


def absolute(path: "Any") -> str:
    name = fsdecode(path)
    return name if isabs(name) else join(getcwd(), name)


def is_installed(file: str) -> bool:
    if "site-packages" in file or "dist-packages" in file or file.startswith(HERE):
        return True
    inside = file.startswith(ROOT + sep)
    return any(file.startswith(prefix) and not (inside and (ROOT + sep).startswith(prefix)) for prefix in PREFIXES)


def is_python(program: str) -> bool:
    if program.rpartition(sep)[2].startswith("python"):
        return True
    if not isabs(program):
        return False
    try:
        with open(program, "rb") as script:
            line = script.readline(200)
    except OSError:
        return False
    return line.startswith(b"#!") and b"python" in line


class Watcher:
    """Turns audit events into calls of note. By itself it is the watcher of a child, which writes to a log."""

    def __init__(self, log: str, number: str = "") -> None:
        self.log, self.number = log, number
        self.told: "set[tuple]" = set()
        self.ours: "dict[str, bool]" = {}
        self.handlers: "dict[str, Any]" = {
            "exec": self.on_exec, "import": self.on_import, "open": self.on_open, "sqlite3.connect": self.on_connect,
            "os.listdir": self.on_list, "os.scandir": self.on_list, "ctypes.dlopen": self.on_connect,
            "subprocess.Popen": lambda program, args, _, env: self.on_start(program or args[0], env),
            "os.exec": lambda program, _, env: self.on_start(program, env),
            "os.posix_spawn": self.on_spawn,
            "os.spawn": lambda _, program, __, env: self.on_start(program, env),
            "os.system": lambda line: self.note("starts", fsdecode(line).strip().partition(" ")[0] or "sh"),
        }

    def listen(self) -> None:
        handlers = self.handlers

        def hear(event: str, args: tuple) -> None:
            if event in handlers:
                try:
                    handlers[event](*args)
                except Exception:  # never the test's concern
                    try:
                        self.note("starts", event)
                    except Exception:  # out of stack
                        self.lost = True

        self.lost = False
        sys.addaudithook(hear)

    def note(self, kind: str, path: str, line: int = 0) -> None:
        if (kind, path, line) in self.told:
            return
        if kind != "python":  # those are counted
            self.told.add((kind, path, line))
        descriptor = open_descriptor(self.log, O_WRONLY | O_APPEND)  # one that stayed open might be closed for us
        try:
            write(descriptor, fsencode("%s\0%s\0%s\0%d\0" % (self.number, kind, path, line)))
        finally:
            close(descriptor)

    def is_ours(self, file: str) -> bool:
        if file not in self.ours:
            self.ours[file] = not file.startswith("<") and not is_installed(absolute(file))
        return self.ours[file]

    def on_exec(self, code: "CodeType") -> None:
        file = getattr(code, "co_filename", "<")
        if file.endswith(".py") and self.is_ours(file):
            self.loaded(code, absolute(file))

    def loaded(self, code: "CodeType", file: str) -> None:
        self.note("file", file)

    def on_import(self, _: str, file: "str | None", *rest: object) -> None:
        if file and self.is_ours(file):  # an extension
            self.note("shared", absolute(file))

    def on_open(self, path: "Any", mode: "str | None", flags: int) -> None:
        if isinstance(path, int) or flags & (O_WRONLY | O_TRUNC):
            return
        file = absolute(path)
        if file.endswith(".pyc") or is_installed(file):
            return
        if mode is None and not isabs(path):  # perhaps relative to a descriptor
            try:
                stat(file)
            except OSError:
                return
        self.read("file", file, _getframe(1).f_back)

    def on_connect(self, path: "Any") -> None:
        name = fsdecode(path or "")
        name = name[5:].partition("?")[0] if name.startswith("file:") else name
        if name and name != ":memory:":
            self.read("file", absolute(name), _getframe(2))

    def on_list(self, path: "Any") -> None:
        caller = _getframe(2)
        if not isinstance(path, int) and not caller.f_code.co_filename.startswith("<frozen importlib"):
            self.read("folder", absolute(path or "."), caller)

    def read(self, kind: str, path: str, frame: "FrameType | None") -> None:
        self.note(kind, path)

    def on_spawn(self, program: "Any", _: object, env: "Any") -> None:
        if not _getframe(2).f_code.co_filename.endswith("subprocess.py"):  # which has told of it
            self.on_start(program, env)

    def on_start(self, program: "Any", env: "Any") -> None:
        program = fsdecode(program)
        name, unit = program.rpartition(sep)[2], (environ if env is None else env).get(VARIABLE)
        if unit and is_python(program):
            self.note("python", unit.rpartition(":")[2])
        elif name not in PROBES:
            self.note("starts", name)


def follow_child(unit: str) -> None:
    """Reports, for a Python that a test has started, all that it reads."""
    name, _, number = unit.partition(":")
    watcher = Watcher(join(HERE, "footprints", name + ".log"), number)
    try:
        # A worker may serve later tests too.
        if any("multiprocessing" in word for word in getattr(sys, "orig_argv", sys.argv)):
            watcher.number = "0"
        watcher.note("began", "")
    except OSError:  # the variable is from another run of belay
        return
    watcher.listen()
