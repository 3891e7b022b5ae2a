"""The program that runs resvg for `renderer.py`. It imports nothing of gaffe, so that it starts quickly."""

import faulthandler
import pickle
import signal
import sys
from typing import Any


def serve() -> None:
    sys.path.append(sys.argv[1])
    from resvg import render, usvg

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would not hear Ctrl-C until resvg returns.
    trees: dict[bytes, Any] = {}
    while True:  # It ends with an EOFError when gaffe does.
        key, source, forgets, matrix, size, seconds = pickle.load(sys.stdin.buffer)
        _end_after(seconds)
        if forgets:
            trees.clear()
        reply: bytes | str
        try:
            if source:
                options = usvg.Options.default()
                options.font_size = 16
                for font in source[1]:
                    options.load_font_data(font)
                trees[key] = usvg.Tree.from_str(source[0], options)
            reply = render(trees[key], matrix, bg_size=size)
        except BaseException as error:  # A panic in Rust is no Exception.
            reply = str(error).rpartition("value: ")[2]
        _end_after(0)
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _end_after(seconds: float) -> None:
    """Sets a watchdog, or with 0 clears it. It needs no GIL, and also ends a process whose parent is gone."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)  # In CPU time, so a busy machine does not set it off.
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    serve()
