from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import conditioning as cn
from conditioning.rules import Learned, Port, Synapse, Trace, Unit

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference material in ../shared is absent")
    return folder


class DelayLine(Unit, name="test-delay-line"):
    """Unit k fires k ticks after a cue comes on."""

    units = 8
    drive = Port("cues")
    line = Trace("units")

    @staticmethod
    def respond(activity, drive, line):
        for s in range(line.shape[1]):
            for k in range(len(line)):
                activity[k, s] = line[k, s]
            for i in range(len(drive)):
                activity[0, s] += drive[i, s]

    @staticmethod
    def advance(activity, line):
        for s in range(line.shape[1]):
            for k in range(1, len(line)):
                line[k, s] = activity[k - 1, s]


class TemporalDifference(Synapse, name="test-td"):
    """TD(0) with a step of 0.5 and a discount of 0.9."""

    weights = Learned("source")
    before = Trace("source")
    teach = Port("target")

    @staticmethod
    def respond(source, weights, port):
        for s in range(port.shape[1]):
            for k in range(len(source)):
                port[0, s] += weights[k, s] * source[k, s]

    @staticmethod
    def learn(source, weights, before, teach):
        for s in range(teach.shape[1]):
            error = teach[0, s]
            for k in range(len(source)):
                error += weights[k, s] * (0.9 * source[k, s] - before[k, s])
            for k in range(len(source)):
                weights[k, s] += 0.5 * error * before[k, s]

    @staticmethod
    def advance(source, before):
        for s in range(source.shape[1]):
            for k in range(len(source)):
                before[k, s] = source[k, s]


@pytest.fixture(scope="session")
def real_time():
    """Makes a real-time circuit from two rules that the package does not have."""

    def make():
        circuit = cn.model("rescorla-wagner")
        circuit.clear()
        circuit.graph["frames"] = "ticks"
        circuit.add_node("onsets", rule="onsets")
        circuit.add_node("us", rule="us")
        circuit.add_node("line", rule="test-delay-line")
        circuit.add_node("response", rule="linear")
        circuit.add_edge("onsets", "line")
        circuit.add_edge("line", "response", rule="test-td")
        circuit.add_edge("us", "response", port="teach")
        return circuit

    return make
