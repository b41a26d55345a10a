"""The paths under which `Chat`, `Corpus` and `Values` were first released, such as `wdma_core.handle.chat`."""

import sys

from wdma_core.api import chat, corpus, values

__all__ = ["chat", "corpus", "values"]

sys.modules.update({f"{__name__}.{name}": globals()[name] for name in __all__})
