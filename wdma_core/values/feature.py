"""What values store, and what upkeep, erasure and export do with it."""

from wdma_core.kernel.feature import Feature
from wdma_core.values import stored

FEATURE = Feature(collections=(stored.VALUES,), on_load=stored.moved_here)
