"""The ``geohazard`` command. Exit 0 on success, 2 for the user's input, 130 when stopped, 1 for a bug."""

import os
import signal
import sys
from contextlib import ExitStack

from geohazard.cli.display import Events, Terminal, warnings_shown_on
from geohazard.cli.parser import chosen_language, parse
from geohazard.cli.system import print_nearest_characters
from geohazard.errors import GeohazardError
from geohazard.tasks.job import run_task
from geohazard.terms.garbage import collect_seldom
from geohazard.terms.text import _, use_language


def main(arguments: list[str] | None = None) -> int:
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    print_nearest_characters()
    collect_seldom()
    display = Events() if "--events" in arguments else Terminal(as_json="--json" in arguments)
    # A polite request to stop unwinds like Ctrl-C, which removes the unfinished outputs.
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    language = ExitStack()
    try:
        language.enter_context(use_language(chosen_language(arguments)))
        _run(arguments, display)
    except GeohazardError as error:
        display.error(str(error), getattr(error, "questions", ()))
        return 2
    except KeyboardInterrupt:
        display.error(_("Stopped. Earlier outputs are unchanged."))
        return 130
    except BrokenPipeError:
        # The reader has seen enough. Python would fail again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        language.close()
        display.close()
        signal.signal(signal.SIGTERM, earlier_handler)
    return 0


def _run(arguments: list[str], display: Events | Terminal) -> None:
    parsed = parse(arguments)
    task = parsed.task.from_values({name: getattr(parsed, name) for name in parsed.task.options()})
    with warnings_shown_on(display):
        result = run_task(task, display.progress, parsed.keep)
    display.result(result)
    sys.stdout.flush()
