"""The newest committed view of each owner that this process has used lately."""

import threading
from collections import OrderedDict

from wdma_core.storage.view import View

_CACHED_ROWS = 200_000
_CACHED_VECTORS = 120_000
_ROWS_PER_EMPTY_VIEW = 50
_TRIM_EVERY = 16


class Views:
    """Bounded by their total size. A view is not changed once it is here, but for what it works out from itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._views: OrderedDict[str, View] = OrderedDict()
        self._shares = 0

    def get(self, owner: str) -> View | None:
        """Return an owner's view. It is never ahead of a transaction that begins afterwards."""
        with self._lock:
            if owner in self._views:
                self._views.move_to_end(owner)
            return self._views.get(owner)

    def share(self, owner: str, view: View, made_from: View | None) -> None:
        """Offer a view of committed rows to other transactions, unless they have a newer one."""
        with self._lock:
            known = self._views.get(owner)
            if known is None or known is made_from or known.version < view.version:
                self._views[owner] = view
            self._shares += 1
            if known is None or not self._shares % _TRIM_EVERY:
                self._trim()

    def _trim(self) -> None:
        rows = vectors = 0
        for rank, (owner, view) in enumerate(reversed(list(self._views.items()))):
            rows += view.size + _ROWS_PER_EMPTY_VIEW
            vectors += min(view.size, len(view.vectors))
            if rank and (rows > _CACHED_ROWS or vectors > _CACHED_VECTORS):
                del self._views[owner]
