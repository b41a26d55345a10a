"""What is switched off, on which stories, and the measure that could show it."""

from benchmarks.governance import families
from benchmarks.governance.errands import recurring_tasks
from benchmarks.governance.lives import labelled_histories, long_lives
from wdma_core import Policy

# Plasticity halves in 2,000 experiences by default, and a life here has about a hundred.
QUIET = Policy(upkeep={"background": False}, learning={"plasticity_half_life": 20})
FIDELITY = "grounding fidelity"
RANKING = "context.retention_weight learning.jolts learning.promotion retention.decay retention.resonance".split()
# Of two switches, the first is tried while the second stays off.
ABLATIONS = [
    ("gate.enabled", families.changes, FIDELITY),
    ("gate.separate_from_retention", families.conflicting_sources, "false reinforcement"),
    ("revision.enabled", families.changes, FIDELITY),
    ("revision.expiry", families.passing_states, FIDELITY),
    ("revision.restatements", families.restated_facts, "tokens"),
    ("trust.quarantine", families.conflicting_sources, "quarantine recall"),
    ("retention.critical", families.rare_but_critical, FIDELITY),
    ("retention.rules", families.habits, FIDELITY),
    ("learning.calibration", families.drifting_world, FIDELITY),
    ("learning.lessons", families.repeated_errors, FIDELITY),
    ("learning.verification", families.repeated_errors, FIDELITY),
    ("learning.lessons", recurring_tasks, "tool calls"),
    ("learning.playbooks", recurring_tasks, "tool calls"),
    ("learning.playbooks", recurring_tasks, "playbook of another task"),
    ("learning.playbooks learning.lessons", recurring_tasks, "tool calls"),
    *(
        (switch, long_lives, measure)
        for switch in ("retention.recaps", "retention.summaries")
        for measure in ("recapped, tight budget", "recapped, ample budget", "tokens when recapped")
    ),
    *((switch, family, "needed, tight budget") for switch in RANKING for family in (long_lives, labelled_histories)),
    ("retention.decay", long_lives, "tokens when needed"),
    ("learning.credit", long_lives, "needed, tight budget"),
    ("learning.plasticity", long_lives, "needed, tight budget"),
    ("learning.jolts", long_lives, "chatter kept for training"),
    ("learning.jolts", long_lives, "formative events kept for training"),
]


def without(switches):
    policy = QUIET
    for section, name in (switch.split(".") for switch in switches.split()):
        off = type(getattr(getattr(policy, section), name))()  # False, or a weight of 0
        policy = policy.but(**{section: {name: off}})
    return policy
