"""Secrets that can be told by their form alone: private keys, vendors' tokens, and credentials in URLs and headers."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# A token may follow an escaped line break, whose letter would otherwise hide where the token starts.
START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"

_VENDOR_TOKENS = (
    r"sk-(?:proj|ant|svcacct|admin|or|live|test)-[\w-]{12,}",
    r"(?:sk|rk)_(?:live|test)_\w{10,}",
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"gl(?:pat|rt|dt|ptt)-[\w-]{16,}",
    r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w-]{20,}",
    r"GOCSPX-[\w-]{20,}",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    r"(?:hf|npm|gsk|r8|whsec|shpat|shpss|sbp|ntn|lin_api|do[opr]_v1)_[A-Za-z0-9]{24,}",
    r"(?:pypi-AgE|dckr_pat_|lsv2_(?:pt|sk)_|hv[sb]\.|sq0(?:atp|csp)-|ATATT3|AGE-SECRET-KEY-1)[\w=-]{20,}",
    r"(?:xai|pplx|tvly(?:-dev)?|nvapi|llx)-[A-Za-z0-9]{24,}[\w-]*",
    r"(?:SK|dapi|key-)[0-9a-f]{32}\b",
    r"\d{8,10}:AA[\w-]{30,}",
    r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*",
    # "sk-" also starts names such as sk-learn-compatible-estimators, which have no long or numbered part.
    r"sk-(?=[\w-]{0,40}?(?:\d|[A-Za-z]{20}))[\w-]{16,}",
)
_PATTERNS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{START}(?P<secret>{'|'.join(_VENDOR_TOKENS)})",
        # The password runs to the last "@" before the host, since people often leave that sign unescaped.
        r"://[^\s:/@\"'\\]{0,200}+:(?P<secret>(?![$<{\[]|\d+/)[^\s\"\\,]{1,200}?)@(?=[\w\[][^\s@/\"',]{0,200}+(?!@))",
        r"\b(?i:bearer)[ ]+(?P<secret>(?=[\w.~+/-]{0,60}\d|[\w.~+/-]{32})[\w.~+/-]{11,}[\w=]=*)",
        r"\b(?i:authorization)[\\\"': =]{1,8}(?i:basic|token|bearer|apikey) +"
        r"(?P<secret>(?![A-Z_]+\b|[a-z_-]+\b)[\w.~+/-]{6,}=*)",
        r"/(?:services/T\w{6,14}/B\w{6,14}|api/webhooks/\d{10,24})/(?P<secret>[\w-]{20,})",
        r"[?&](?i:key|sig|signature|x-amz-signature)=(?P<secret>(?=[\w%+/-]{0,60}\d)[\w%+/-]{20,}=*)",
        r"\bcurl\b[^\n]{0,200}? (?:-u|--user) [\"']?[\w.@-]{1,80}:(?P<secret>(?![$<{\[])[^\s\"'\\]+)",
        r"\b(?:mysql\w{0,5}\b[^\n]{0,120}? -p|sshpass -p ?)[\"']?(?P<secret>(?![$<{\[])[^\s\"'\\]{3,})",
    )
)
_KEY_START = re.compile(r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_END = re.compile(r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_BODY = re.compile(r"(?:(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))*+")


def shaped_spans(text: str) -> Iterator[Span]:
    """Yield where `text` holds a secret of a known form."""
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            yield match.span("secret")
    yield from _private_key_spans(text)


def _private_key_spans(text: str) -> Iterator[Span]:
    """A key runs to its closing line, or to the end of its body when it was pasted only in part."""
    starts = list(_KEY_START.finditer(text))
    limits = [*(start.start() for start in starts[1:]), len(text)]
    for start, limit in zip(starts, limits, strict=False):
        end = _KEY_END.search(text, start.end(), limit) or _KEY_BODY.match(text, start.end(), limit)
        if end and end.end() > start.end():
            yield start.start(), end.end()
