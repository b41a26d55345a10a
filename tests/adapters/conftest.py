import pytest


@pytest.fixture
def outcomes(memory):
    """A live list of (tool, how it ended), as the user's traces tell it."""
    words = {"success": "success", "failure": "error", "unavailable": "error", "refused": "refused"}

    class Outcomes:
        def __iter__(self):
            traces = [trace.details for trace in reversed(memory.traces(limit=500)) if trace.event == "tool"]
            return iter([(memory.get(each["memory"]).origin, words[each["outcome"]]) for each in traces])

        def __eq__(self, other):
            return list(self) == other

        def __repr__(self):
            return repr(list(self))

    return Outcomes()
