"""Circuits as GraphML files. GraphML holds only scalars, so dicts and lists go in as JSON text."""

import json
from collections.abc import Callable
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import IO, Any, cast
from xml.etree.ElementTree import ParseError

import networkx as nx

from conditioning.circuit.parts import Circuit, parts
from conditioning.circuit.wiring import Wiring
from conditioning.errors import ConditioningError, at
from conditioning.files import AnyPath, read_text, replacing

FORMAT = 1
LARGEST_FILE_MB = 200
SUFFIXES = (".graphml",)
_JSON_OPENERS = ("{", "[", '"')


def save_circuit(circuit: Circuit, path: AnyPath) -> None:
    """Write a circuit, with all that it has learned, to a GraphML file."""
    with replacing(path, SUFFIXES) as draft:
        write_circuit(circuit, draft)


def write_circuit(circuit: Circuit, path: Path | IO[bytes]) -> None:
    Wiring(circuit)
    stored = deepcopy(circuit)
    stored.graph["conditioning_format"] = FORMAT
    _convert(stored, _encoded)
    nx.write_graphml_xml(stored, path)


def circuit_text(circuit: Circuit) -> str:
    write_circuit(circuit, file := BytesIO())
    return file.getvalue().decode()


def load_circuit(path: AnyPath) -> Circuit:
    """Read a circuit from a GraphML file. No code in it is run."""
    with at(str(path)):
        return parse_circuit(read_text(path, LARGEST_FILE_MB))


def parse_circuit(text: str) -> Circuit:
    try:
        circuit = cast(Circuit, nx.parse_graphml(text))
        for key in ("node_default", "edge_default"):
            circuit.graph.pop(key, None)
        version = int(circuit.graph.pop("conditioning_format", FORMAT))
        if version <= FORMAT:
            _convert(circuit, _decoded)
    except (ParseError, nx.NetworkXError, ValueError, KeyError, RecursionError) as error:
        raise ConditioningError(f"this is not a circuit in GraphML: {error}") from None
    if version > FORMAT:
        raise ConditioningError(
            f"this circuit is in format {version}, and this release reads up to {FORMAT}. "
            "Upgrade conditioning-lab."
        )
    for _, _, attributes in circuit.edges(data=True):
        attributes.pop("id", None)  # Graph editors number the edges.
    Wiring(circuit)
    return Circuit(circuit)


def _convert(circuit: Circuit, convert: Callable[[Any], Any]) -> None:
    for attributes in (circuit.graph, *parts(circuit).values()):
        attributes.update({key: convert(value) for key, value in attributes.items()})


def _encoded(value: Any) -> Any:
    value = _listed(value) if hasattr(value, "tolist") else value
    if isinstance(value, int | float) or (
        isinstance(value, str) and value.isprintable() and not value.startswith(_JSON_OPENERS)
    ):
        return value
    return json.dumps(value, default=_listed)


def _listed(array: Any) -> Any:
    return array.tolist()


def _decoded(value: Any) -> Any:
    return (
        json.loads(value) if isinstance(value, str) and value.startswith(_JSON_OPENERS) else value
    )
