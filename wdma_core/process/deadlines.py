"""Stop waiting for a call that cannot be told to time out."""

import contextvars
import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """Return what `call` does, or raise `TimeoutError` and leave it to finish by itself."""
    if math.isinf(seconds):
        return call()
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:  # noqa: BLE001 - the waiting thread raises it
            outcome.set_exception(error)

    # An executor's threads are joined at exit, so one that hangs would keep the program from ending.
    thread = threading.Thread(target=contextvars.copy_context().run, args=(run,), name="wdma-call", daemon=True)
    thread.start()
    thread.join(seconds)
    if not outcome.done():
        raise TimeoutError(f"no answer in {seconds:g} seconds")
    return outcome.result()
