"""Finding secrets in text and replacing them with a placeholder."""

from wdma_core.language.secrets.redaction import PLACEHOLDER, redact

__all__ = ["PLACEHOLDER", "redact"]
