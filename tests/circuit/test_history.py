import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conditioning as cn

PHASES = [
    "3 A+50% / 3 AB-",
    "AB+4 / BC+4 / AC+4 / ABC+6 / AB?",
    "rest 1 h",
    {"trials": "3 A- / 3 +", "over": "5 min"},
    {"trials": "30 B+", "until": "B+ > 0.5"},
    {"trials": "4 C+", "schedule": "omission", "threshold": 0.3},
]


@settings(max_examples=20)
@given(
    phases=st.lists(st.sampled_from(PHASES), max_size=3),
    name=st.sampled_from(["hampson", "pearce", "sop"]),
    subject=st.integers(1, 3),
)
def test_a_history_has_the_runs_own_trials_and_ends_with_its_circuit(phases, name, subject):
    record = ["strengths"] * (name != "pearce")
    result = cn.run({"rat": [*phases, "A+"]}, name, subjects=3, record=record)
    history = result.history(subject=subject)
    own = result.responses.query("subject == @subject")
    columns = own[["phase", "trial_type", "reinforcement", "response"]]
    assert [trial[:4] for trial in history.trials] == list(columns.itertuples(index=False))
    assert history.values("response")[:-1].sum(axis=1).tolist() == own.response.tolist()
    if record:
        strengths = result.strengths.query("subject == @subject").strength
        assert history.values("association", "weights")[:-1].ravel().tolist() == strengths.tolist()
    end, expected = history.circuit(len(own) + 1), result.circuit(subject=subject)
    assert (dict(end.nodes), end.adj) == (dict(expected.nodes), expected.adj)


def test_a_trials_circuit_has_what_was_learned_before_it_and_what_is_silent():
    result = cn.run({"rat": ["2 A+", "A+"]}, "rescorla-wagner", inactivations={2: "teacher"})
    history = result.history()
    assert history.circuit(2).edges["cues", "response"]["weights"] == {"A": {"US": 0.15}}
    silent = [history.circuit(trial).nodes["teacher"].get("lesioned") for trial in (2, 3, 4)]
    assert silent == [None, True, None]
    with pytest.raises(cn.ConditioningError, match="from 1 to 4"):
        history.circuit(0)
    with pytest.raises(cn.ConditioningError, match=r"Did you mean 'association\.weights'"):
        history.values("association", "weight")
