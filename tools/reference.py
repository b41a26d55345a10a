"""Write the policy and API reference, and the list of public names, from the code: make docs"""

import enum
import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

from pydantic import BaseModel
from typer.main import get_command

import wdma_core
from wdma_cli.app import app
from wdma_core import Chat, Corpus, Memory, MemoryStore, Policy
from wdma_core.api.values import Values

ROOT = Path(__file__).parent.parent
HANDLES = (MemoryStore, Memory, Chat, Corpus, Values)
NOTE = "Generated from the code by `make docs`."
USUAL_SETTINGS = """
trust.authoritative_origins trust.origins trust.tool_result_days trust.quarantine privacy.redact_secrets
privacy.require_consent context.untrusted_share revision.enabled revision.llm_calls_per_hour learning.pooled_projects
gate.least_chance retention.prune_deletes upkeep.background upkeep.traces_kept
""".split()
PACKAGES = ("wdma_core", "wdma_adapters.langchain", "wdma_adapters.llamaindex")


def settings_table(rows):
    lines = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for label, section, setting in rows:
        shown = str(section.model_dump(mode="json")[setting]).replace("True", "true").replace("False", "false")
        lines.append(f"| `{label}` | `{shown}` | {' '.join(type(section).model_fields[setting].description.split())} |")
    return "\n".join(lines)


def policy_page():
    policy = Policy()
    parts = [
        "# Policy",
        NOTE,
        "Pass `Policy(section={...})`, or the path of a TOML file with a table per section, as `policy=`.",
        "## Settings that you may want",
        settings_table((each, getattr(policy, each.split(".")[0]), each.split(".")[1]) for each in USUAL_SETTINGS),
        "## The rest",
        "These are for experiments. The published figures were measured with their defaults.",
    ]
    for name, section in policy:
        rows = [(setting, section, setting) for setting, _ in section if f"{name}.{setting}" not in USUAL_SETTINGS]
        parts += [f"### {name}", inspect.getdoc(type(section)), settings_table(rows)] if rows else []
    return "\n\n".join(parts) + "\n"


def members(cls):
    """The public methods and properties, in the order of the source, without their async twins."""
    names = [name for base in cls.__mro__ for name in vars(base) if not name.startswith("_")]
    return {name: getattr(cls, name) for name in names if not (name.startswith("a") and name[1:] in names)}


def call_of(name, member):
    if isinstance(member, property):
        return name
    signature = inspect.signature(member)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    returned = re.sub(r"[\w.]+\.", "", inspect.formatannotation(signature.return_annotation))
    return f"{name}{inspect.Signature(bare)} -> {returned}"


def result_types():
    """Every record and enum that a public call can return or pass to the caller's functions."""
    found, waiting = {}, [getattr(wdma_core, name) for name in wdma_core.__all__ if name != "Policy"]
    for member in (member for cls in HANDLES for member in members(cls).values() if callable(member)):
        waiting.append(inspect.signature(member).return_annotation)
    while waiting:
        each = waiting.pop()
        waiting += get_args(each)
        if inspect.isclass(each) and issubclass(each, BaseModel | enum.Enum) and each.__name__ not in found:
            found[each.__name__] = each
            waiting += get_type_hints(each).values() if issubclass(each, BaseModel) else []
    return dict(sorted(found.items()))


def fields_of(cls):
    return list(cls.model_fields) if issubclass(cls, BaseModel) else [each.value for each in cls]


def api_page():
    lines = [
        "# API",
        "",
        NOTE,
        "",
        "The public names are those in `wdma_core.__all__` and on this page. "
        "Calls that do I/O have async twins, such as `arecall`.",
    ]
    for cls in HANDLES:
        lines += ["", f"## {cls.__name__}", "", inspect.getdoc(cls)]
        for name, member in members(cls).items():
            lines += ["", f"### {name}", "", f"`{call_of(name, member)}`", "", inspect.getdoc(member)]
    lines += ["", "## Results and values", "", "| Type | What it is | Fields or values |", "|---|---|---|"]
    for name, cls in result_types().items():
        fields = ", ".join(f"`{each}`" for each in fields_of(cls))
        lines.append(f"| `{name}` | {inspect.getdoc(cls).splitlines()[0]} | {fields} |")
    tree = wdma_core.errors.__doc__.split("\n", 2)[2]
    return "\n".join([*lines, "", "## Errors", "", f"```text\n{tree}```", ""])


def surface():
    """One line for each thing that a program may rely on."""
    lines = [f"{package}.{name}" for package in PACKAGES for name in import_module(package).__all__]
    for cls in HANDLES:
        for name in (name for name in dir(cls) if not name.startswith("_")):
            parameters = inspect.signature(getattr(cls, name)).parameters if callable(getattr(cls, name)) else ()
            lines += [
                f"{cls.__name__}.{name}",
                *(f"{cls.__name__}.{name}({each})" for each in parameters if each != "self"),
            ]
    lines += [f"{name}.{field}" for name, cls in result_types().items() for field in fields_of(cls)]
    lines += [f"Policy.{name}.{setting}" for name, section in Policy() for setting, _ in section]
    for name, command in get_command(app).commands.items():
        lines += [f"wdma {name} {option}" for parameter in command.params for option in parameter.opts] or [
            f"wdma {name}"
        ]
    return "\n".join(sorted(set(lines))) + "\n"


PAGES = {"docs/policy.md": policy_page, "docs/api.md": api_page}

if __name__ == "__main__":
    for path, write in PAGES.items():
        (ROOT / path).write_text(write(), encoding="utf-8")
    promised = ROOT / "tests" / "public_names.txt"
    earlier = promised.read_text().splitlines() if promised.exists() else []
    promised.write_text("\n".join(sorted({*earlier, *surface().splitlines()})) + "\n")  # a promise is never taken out
