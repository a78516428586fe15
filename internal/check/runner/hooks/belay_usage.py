"""Records what each part of a run uses: functions, modules, files and programs. PYTEST_DONT_REWRITE"""
import linecache
import os
import sys
from json import dumps
from os import environ
from sys import _getframe
from time import perf_counter

from belay_watch import HERE, PREFIXES, PYTEST, VARIABLE, Watcher, absolute

TYPE_CHECKING = False  # importing typing would slow the start of every Python
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

IS_FUNCTION = 1  # CO_OPTIMIZED, which the body of a class lacks
monitoring: "Any" = getattr(sys, "monitoring", None)


class Account:
    """What is charged to a unit, a wide fixture, a statement of a module, or a function that read a file."""

    def __init__(self, number: int, kind: str, name: str, line: int) -> None:
        self.number, self.kind, self.name, self.line = number, kind, name, line
        self.uses: "set[int]" = set()
        self.within, self.took, self.pythons = 0, 0.0, 0


class Usage(Watcher):
    """A function is heard once, and armed again when the account changes. So a call costs nothing."""

    def __init__(self) -> None:
        self.name = os.urandom(6).hex()
        os.makedirs(os.path.join(HERE, "footprints"), exist_ok=True)
        super().__init__(os.path.join(HERE, "footprints", self.name + ".log"))
        os.close(os.open(self.log, os.O_WRONLY | os.O_CREAT, 0o600))
        self.things: "dict[tuple, int]" = {}
        self.accounts: "dict[tuple, Account]" = {}
        self.open = [self.account("top", "")]
        self.loading: "list[list]" = []  # for each module that is being loaded: its code, file and line
        self.armed: "dict[int, tuple]" = {}  # by the id of a code object: its thing, and itself to keep the id
        self.heard: "list[CodeType]" = []
        self.since, self.forked, self.tool = perf_counter(), False, self.take_tool()
        for module in list(sys.modules.values()):
            file = vars(module).get("__file__") if type(module) is type(sys) else None
            if file and self.is_ours(file):
                self.note("shared", absolute(file))
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.on_fork)
        self.listen()

    def take_tool(self) -> "int | None":
        free = [tool for tool in (4, 3) if monitoring and monitoring.get_tool(tool) is None]
        if not free:
            return None
        tool, events, heard, disable = free[0], monitoring.events, self.heard.append, monitoring.DISABLE
        self.calls = events.PY_START | events.PY_RESUME

        def on_call(code: "CodeType", _: int) -> object:
            heard(code)
            if self.forked:
                self.settle()
            return disable

        monitoring.use_tool_id(tool, "belay")
        for event, listener in ((events.PY_START, on_call), (events.PY_RESUME, on_call), (events.LINE, self.on_line),
                                (events.PY_RETURN, self.on_leave), (events.PY_UNWIND, self.on_leave)):
            monitoring.register_callback(tool, event, listener)
        monitoring.set_events(tool, events.PY_UNWIND)
        return tool

    def account(self, kind: str, name: str, line: int = 0) -> Account:
        key = (kind, name, line)
        if key not in self.accounts:
            self.accounts[key] = Account(len(self.accounts), kind, name, line)
        return self.accounts[key]

    def thing(self, kind: str, path: str, line: int = 0, name: str = "") -> int:
        return self.things.setdefault((kind, path, line, name), len(self.things))

    def enter(self, account: Account) -> None:
        self.turn()
        self.open.append(account)
        self.announce()

    def leave(self, account: Account) -> None:
        self.turn()
        if account in self.open:
            self.open.remove(account)
        self.announce()

    def turn(self) -> None:
        self.settle()
        now = perf_counter()
        self.open[-1].took += now - self.since
        self.since = now
        # The next one to ask for a line of source has to read the file.
        for file, entry in list(linecache.cache.items()):
            if len(entry) == 4 and entry[1] is not None and self.is_ours(file):
                linecache.cache.pop(file, None)

    def announce(self) -> None:
        environ[VARIABLE] = "%s:%d" % (self.name, self.open[-1].number)

    def charged(self) -> "list[Account]":
        if not self.loading:
            return self.open[-1:]
        statement = self.account("statement", *self.loading[-1][1:])
        # Beside a test's import, another thread may be at work.
        return [statement, self.open[-1]] if self.open[-1].kind in ("test", "fixture") else [statement]

    def settle(self) -> None:
        """Charges the functions that were heard, and arms them again."""
        heard, things = self.heard, []
        while heard:
            code = heard.pop()
            things.append(self.armed[id(code)][0])
            if self.forked:
                self.note("code", absolute(code.co_filename), code.co_firstlineno)
        if things and not self.forked:
            monitoring.restart_events()
            for account in self.charged():
                account.uses.update(things)

    def note(self, kind: str, path: str, line: int = 0) -> None:
        if self.forked:
            super().note(kind, path, line)
            return
        for account in self.charged():
            account.uses.add(self.thing(kind, path, line))
        if kind == "python":
            self.open[-1].pythons += 1

    def on_fork(self) -> None:
        self.settle()
        self.forked, self.number = True, str(self.open[-1].number)

    def loaded(self, code: "CodeType", file: str) -> None:
        if self.forked:
            self.note("file", file)
            return
        self.open[-1].uses.add(self.thing("module", file))
        if self.tool is not None and code.co_name == "<module>":
            self.settle()
            self.arm(code, file)
            monitoring.set_local_events(self.tool, code, monitoring.events.LINE | monitoring.events.PY_RETURN)
            self.loading.append([code, file, 0])

    def arm(self, outer: "CodeType", file: str) -> None:
        for code in outer.co_consts:
            if type(code) is type(outer):
                self.arm(code, file)
                if code.co_flags & IS_FUNCTION:
                    self.armed[id(code)] = (self.thing("code", file, code.co_firstlineno), code)
                    monitoring.set_local_events(self.tool, code, self.calls)

    def on_line(self, code: "CodeType", line: int) -> None:
        if self.loading and self.loading[-1][0] is code:
            if self.heard:
                self.settle()
            if not self.loading[-1][2] and _getframe(1).f_globals.get("__name__") == "__main__":
                self.note("file", self.loading[-1][1])
            self.loading[-1][2] = line
        else:  # two threads load modules at once
            self.note("shared", absolute(code.co_filename))

    def on_leave(self, code: "CodeType", *_: object) -> None:
        for entry in self.loading:
            if entry[0] is code:
                self.settle()
                self.loading[:] = [other for other in self.loading if other is not entry]
                return

    def read(self, kind: str, path: str, frame: "FrameType | None") -> None:
        """Charges a file by who reads it: the project, a library for it, or pytest for itself."""
        readers: "list[FrameType]" = []
        by_library = False
        while frame:
            file = frame.f_code.co_filename
            if file.startswith("<frozen importlib") and (readers or kind == "folder" or path.endswith(".py")):
                break
            if PYTEST in file:
                break
            if self.is_ours(file):
                readers.append(frame)
            elif not readers:
                by_library = by_library or "-packages" in file or file.endswith("gettext.py")
            frame = frame.f_back
        own_search = kind == "folder" or path.endswith((".py", ".toml", ".ini", ".cfg"))
        if not readers and frame and own_search and (not by_library or self.open[-1].kind == "top" and kind != "file"):
            return
        if path.endswith(".py") and not readers:
            return
        # A library may keep what it has read, and so may the project where its functions are not heard.
        hidden = kind == "file" and not path.endswith(".py") and (by_library or self.tool is None)
        self.note("shared" if hidden else kind, path)
        for reader in readers:
            code = reader.f_code
            if code.co_flags & IS_FUNCTION:
                self.account("reader", absolute(code.co_filename), code.co_firstlineno).uses.add(self.thing(kind, path))

    def stop(self) -> None:
        self.turn()
        self.handlers.clear()
        environ.pop(VARIABLE, None)
        if self.tool is not None:
            events = monitoring.events
            for event in (events.PY_START, events.PY_RESUME, events.LINE, events.PY_RETURN, events.PY_UNWIND):
                monitoring.register_callback(self.tool, event, None)
            monitoring.set_events(self.tool, 0)
            monitoring.free_tool_id(self.tool)
            self.tool = None

    def write(self, **more: object) -> None:
        accounts = [dict(vars(account), uses=list(account.uses)) for account in self.accounts.values()]
        things = [dict(kind=kind, path=path, line=line, name=name) for kind, path, line, name in self.things]
        modules = sorted({name.partition(".")[0] for name in list(sys.modules)})
        with open(self.log[:-len("log")] + "json", "w") as out:
            out.write(dumps(dict(more, accounts=accounts, things=things, installed=PREFIXES, modules=modules)))
