"""The thread that runs upkeep in the background."""

import logging
import threading
import weakref

from wdma_core.errors import WdmaError
from wdma_core.kernel.runtime import Runtime
from wdma_core.pipeline import upkeep
from wdma_core.records.results import UpkeepReport
from wdma_core.storage import forks
from wdma_core.storage.index import VectorIndex
from wdma_core.storage.ledger import Ledger

logger = logging.getLogger(__name__)


class Worker:
    """One thread a store and process. A store that nothing refers to any more is closed, as is any at exit."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = weakref.ref(runtime)
        self._policy = runtime.policy.upkeep
        self._patience = runtime.policy.timeouts.database
        self._stop = threading.Event()
        self._start()
        self.close = weakref.finalize(runtime, self._release, runtime.ledger, runtime.index)
        forks.watch(self)

    def run(self, runtime: Runtime, *, everyone: bool) -> UpkeepReport:
        """Do the pending upkeep in the caller's thread."""
        with self._turn:
            return upkeep.run(runtime, self._stop, everyone=everyone)

    def before_fork(self) -> None:
        """Do nothing: a fork waits for the transaction under way."""

    def after_fork_in_child(self) -> None:
        """Start again, since threads do not survive a fork."""
        if not self._stop.is_set():
            self._stop = threading.Event()
            self._start()

    def _start(self) -> None:
        self._turn = threading.RLock()
        self._thread = None
        if self._policy.background:
            self._thread = threading.Thread(target=self._loop, name="wdma-upkeep", daemon=True)
            self._thread.start()

    def _loop(self) -> None:
        while not self._stop.wait(self._policy.interval_seconds):
            self._take_turn()

    def _take_turn(self) -> None:
        try:
            if (runtime := self._runtime()) and (problems := self.run(runtime, everyone=False).problems):
                logger.warning("Upkeep will try %d things again. maintain() reports what they are.", len(problems))
        except WdmaError as error:
            logger.warning("Upkeep will try again: %s", error)
        except Exception:
            logger.exception("Upkeep failed, and will try again.")

    def _release(self, ledger: Ledger, index: VectorIndex | None) -> None:
        self._stop.set()
        try:
            ledger.database.let_go()
            if self._thread and self._thread is not threading.current_thread():
                self._thread.join(self._patience)  # if it hangs in a handler, its next step finds the store closed
        finally:
            ledger.close()
            if index:
                index.close()
