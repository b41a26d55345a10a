"""Finding secrets in text and replacing them with a placeholder."""

from wdma_core.text.secrets.redaction import PLACEHOLDER, redact

__all__ = ["PLACEHOLDER", "redact"]
