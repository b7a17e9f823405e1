"""Short recipes, each of which wires rules into a theory's circuit."""

import inspect
from collections.abc import Callable
from typing import Any

from conditioning.circuit.parameters import set_parameters
from conditioning.circuit.parts import Circuit
from conditioning.errors import at, unknown
from conditioning.models import bayesian, elemental, relational, temporal
from conditioning.models.alcove import alcove
from conditioning.models.aplysia import aplysia
from conditioning.models.associator import associator
from conditioning.models.backpropagation import backpropagation
from conditioning.models.categories import configural_cue, sigmoid_network
from conditioning.models.chimera import chimera
from conditioning.models.hampson import hampson
from conditioning.models.instances import nearest_neighbour, pattern_memory
from conditioning.models.occasion_setter import occasion_setter
from conditioning.models.operator import operator, shared_memory
from conditioning.models.orienting import orienting
from conditioning.models.pearce import pearce
from conditioning.models.perceptron import lms, perceptron
from conditioning.models.spherical import consequential_regions, hanson_gluck, shared_radii
from conditioning.models.teacher import teacher

#: The theories of conditioning, which `compare` sets against each other.
THEORIES: dict[str, Callable[..., Circuit]] = {
    "rescorla-wagner": elemental.rescorla_wagner,
    "van-hamme-wasserman": elemental.van_hamme_wasserman,
    "mackintosh": elemental.mackintosh,
    "extended-mackintosh": elemental.extended_mackintosh,
    "pearce-hall": elemental.pearce_hall,
    "pearce-kaye-hall": elemental.pearce_kaye_hall,
    "le-pelley": elemental.le_pelley,
    "pearce": pearce,
    "sop": relational.sop,
    "td": temporal.td,
    "td-microstimulus": temporal.td_microstimulus,
    "kalman": bayesian.kalman,
    "kalman-td": temporal.kalman_td,
    "latent-cause": bayesian.latent_cause,
    "socr": relational.socr,
    "heidi": relational.heidi,
    "heidi-2022": relational.heidi_2022,
    "anccr": relational.anccr,
    "hampson": hampson,
    "chimera": chimera,
}
MODELS: dict[str, Callable[..., Circuit]] = {
    **THEORIES,
    "aplysia": aplysia,
    "teacher": teacher,
    "occasion-setter": occasion_setter,
    "associator": associator,
    "orienting": orienting,
    "perceptron": perceptron,
    "lms": lms,
    "nearest-neighbour": nearest_neighbour,
    "pattern-memory": pattern_memory,
    "operator": operator,
    "backpropagation": backpropagation,
    "shared-memory": shared_memory,
    "hanson-gluck": hanson_gluck,
    "shared-radii": shared_radii,
    "consequential-regions": consequential_regions,
    "configural-cue": configural_cue,
    "sigmoid-network": sigmoid_network,
    "alcove": alcove,
}


def options(name: str) -> dict[str, Any]:
    """The choices that decide a model's wiring, with their defaults."""
    return {key: own.default for key, own in inspect.signature(MODELS[name]).parameters.items()}


def model(name: str, /, **parameters: Any) -> Circuit:
    """A theory's circuit, as a networkx graph that fits any set of stimuli.

    A parameter's value is a number, a dict by stimulus, or a list with a number for each subject.
    Some models also have options that change their wiring, such as `coding="symmetric"`.

    >>> model("rescorla-wagner", alpha={"A": 0.5}).graph["parameters"]["alpha"]
    {'*': 0.3, 'A': 0.5}
    """
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    given = {key.partition(".")[0]: value for key, value in parameters.items()}
    with at(name):
        circuit = MODELS[name](**{key: given[key] for key in options(name) if key in given})
    circuit.graph["name"] = name
    # An option may bring in a parameter of its own name, which then takes the value.
    own = circuit.graph.get("parameters", {})
    parameters = {
        key: value for key, value in parameters.items() if key in own or key not in options(name)
    }
    valid = [*own, *options(name)]
    for key in parameters:
        if key.partition(".")[0].removesuffix("_") not in valid:
            with at(name):
                raise unknown("parameter", key.partition(".")[0], valid)
    set_parameters(circuit, parameters)
    return circuit
