"""Weigh each experience: whether it jolts, how well it is borne out, and whether it is kept for the long term."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from wdma_core.feedback import salience
from wdma_core.feedback.worth import is_promoted, utility, verification
from wdma_core.kernel.work import Work
from wdma_core.process import deferring
from wdma_core.records.enums import Form, Kind
from wdma_core.records.learning import Development, Experience, LearningState, Verifier
from wdma_core.records.memory import Record
from wdma_core.records.retention import Critical
from wdma_core.records.revision import Effect, Mark
from wdma_core.records.traits import consequence_of
from wdma_core.retention import heat

logger = logging.getLogger(__name__)

_PREDICTION_ERROR = {Effect.SUPERSEDED: 1.0, Effect.DISPUTED: 0.5}


def encode(work: Work, id: str, nearest: float | None, changes: Sequence[tuple[str, Mark]]) -> LearningState:
    """Appraise a record that has just been stored. `nearest` is its cosine to the closest before it."""
    return _appraised(work, work.tx.memories[id], salience.novelty(nearest, work.policy.learning), changes)


def note_contradiction(work: Work, id: str, changes: Sequence[tuple[str, Mark]]) -> None:
    """Appraise a record again if it has turned out to contradict more than was known."""
    record = work.tx.memories[id]
    if _error(id, changes) > record.learning.correction:
        _appraised(work, record, record.learning.novelty, changes)


def experience(work: Work, delta: float) -> salience.Appraisal:
    """Let this handle's agent go through one experience of salience Δ."""
    agent = work.agent_digest
    before = work.state.development.get(agent, Development())
    appraisal = salience.appraise(delta, before, work.policy.learning)
    work.state.development[agent] = salience.developed(before, appraisal, work.policy.learning)
    return appraisal


def reappraised(work: Work, record: Record) -> Record:
    """Work out V and U from the evidence so far, and promote the record if U is enough."""
    if record.form is not Form.BELIEF:
        return record
    state, policy = record.learning, work.policy.learning
    trust = work.policy.trust.of(record.source, record.origin)
    score = verification(
        trust, policy, witnesses=state.confirmations, successes=state.successes, failures=state.failures
    )
    if work.runtime.verifier:
        score = verified(work, Experience(text=record.text, source=record.source, origin=record.origin, score=score))
    worth = utility(
        policy,
        relevance=state.relevance,
        novelty=state.novelty,
        correction=state.correction,
        verification=score,
        age_days=(work.now - record.recorded_at) / timedelta(days=1),
    )
    promoted = state.promoted or is_promoted(worth, policy)
    return record.but(
        learning=state.but(verification=score, utility=worth, promoted=promoted),
        retention=heat.promoted(record.retention) if promoted else record.retention,
    )


def verified(work: Work, experience: Experience) -> float:
    """Return V from the caller's verifier. One that fails or answers nonsense verifies nothing."""
    if (verifier := work.runtime.verifier) is None:
        return experience.score
    return deferring.ask(experience.model_dump_json(), partial(_verdict, verifier, experience), experience.score)


def _verdict(verifier: Verifier, experience: Experience) -> float:
    try:
        score = verifier(experience)
    except Exception as error:  # noqa: BLE001 - the caller's code must not cost them the write
        logger.warning("The verifier raised %s, so this experience counts as unverified.", type(error).__name__)
        return 0.0
    if score is not None and not (isinstance(score, int | float) and 0 <= score <= 1):
        logger.warning("The verifier must return None or a number from 0 to 1, so this counts as unverified.")
        return 0.0
    return experience.score if score is None else float(score)


def _error(id: str, changes: Sequence[tuple[str, Mark]]) -> float:
    return max((_PREDICTION_ERROR.get(mark.effect, 0.0) for _, mark in changes if mark.by == id), default=0.0)


def _appraised(work: Work, record: Record, novelty: float, changes: Sequence[tuple[str, Mark]]) -> LearningState:
    if record.form is not Form.BELIEF or record.hold:
        return record.learning
    error, retention = _error(record.id, changes), record.retention
    if work.policy.retention.critical and any(
        (mark.by, mark.relation, mark.effect) == (record.id, "correction", Effect.SUPERSEDED) for _, mark in changes
    ):
        retention = retention.but(critical=retention.critical or Critical.CORRECTION)
    consequence = 1.0 if retention.critical else 0.6 * salience.states_constraint(record.text)
    # A formative event is striking, but that alone does not make it true for long, so it does not count in utility.
    delta = salience.salience(error, novelty, max(consequence, consequence_of(record)), work.policy.learning)
    appraisal = experience(work, delta)
    learning = record.learning.but(
        salience=appraisal.salience,
        surprise=appraisal.surprise,
        jolt=appraisal.depth > salience.Depth.BUFFERED,
        depth=int(appraisal.depth),
        relevance=max(consequence, float(record.kind is not Kind.EPISODIC)),
        novelty=novelty,
        correction=error,
    )
    return work.tx.memories.save(reappraised(work, record.but(learning=learning, retention=retention))).learning
