"""A design, a circuit and a seed, checked against each other and ready to run any subject."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np

from conditioning.circuit.parts import Circuit, proper_names
from conditioning.design.design import Design, place_of
from conditioning.engine.layout import Layout
from conditioning.engine.machine import Machine, lanes_for
from conditioning.engine.readout import Memory
from conditioning.errors import ConditioningError, at, unknown
from conditioning.experiment.live import LiveSubject
from conditioning.experiment.preparation import lay_out, on_stimuli, sense_potency
from conditioning.experiment.progress import Progress
from conditioning.experiment.recording import Channels, Cohort
from conditioning.experiment.replay import Film, replay
from conditioning.experiment.stability import Stability
from conditioning.world.chamber import Chamber
from conditioning.world.processes import UserProcess, perform
from conditioning.world.schedule import Schedule, plan

Lesions = Mapping[str | int, Iterable[str] | str]

_TRIALS_IN_A_BLOCK = 2**22  # Bounds the memory for a block's orders, and the time to draw them.
_STREAM_TRIALS_IN_A_BLOCK = 2**16


class Experiment:
    def __init__(
        self,
        design: Design,
        circuit: Circuit,
        subjects: int,
        seed: int,
        record: Iterable[str],
        lesions: Lesions,
        learn: bool,
        processes: Sequence[UserProcess],
        live: bool,
        inactivations: Lesions,
        may_diverge: bool = False,
    ) -> None:
        if not processes:
            design.check_all_used()
        self.design, self.subjects, self.seed = design, subjects, seed
        self.record, self.may_diverge = list(record), may_diverge
        self.learn, self.processes, self._all_live = learn, processes, live or bool(processes)
        reflexes = {
            name: own.reflex for name, own in design.stimuli.items() if own.reflex is not None
        }
        if any(trial.potency != 1 for _, phase in design.phases() for trial in phase.types):
            sense_potency(circuit)
        self.circuit, names = circuit, design.cues + design.contexts
        self.layouts: dict[str, Layout] = {}
        self.channels: dict[str, Channels] = {}
        # Units on the stimuli go on each group's own, so then the groups cannot share a layout.
        apart = bool(on_stimuli(circuit))
        for group in design.groups:
            if apart or not self.layouts:
                stimuli = partial(design.trained_stimuli, group)
                layout = lay_out(
                    deepcopy(circuit) if apart else circuit,
                    names,
                    design.us,
                    stimuli,
                    places=design.places,
                    reflexes=reflexes,
                    subjects=subjects,
                )
                channels = Channels(layout, self.record)
            self.layouts[group], self.channels[group] = layout, channels
        self.lesions = self._by_phase("lesion", lesions)
        self.inactivations = self._by_phase("inactivate", inactivations)
        self.schedules = {group: self._plan(group) for group in design.groups}
        self._machines: dict[tuple[Layout, int], Machine] = {}

    def __getstate__(self) -> dict[str, object]:
        """Machines hold compiled code and are made on demand, so results pickle without them."""
        return vars(self) | {"_machines": {}}

    def _by_phase(self, what: str, given: Lesions) -> dict[str, list[str]]:
        phases = {str(phase.name): None for _, phase in self.design.phases()}
        found = {}
        with at(what):
            for name, own in given.items():
                if str(name) not in phases:
                    raise unknown("phase", name, phases)
                found[str(name)] = self._parts([own] if isinstance(own, str) else list(own))
        return found

    def _parts(self, names: Sequence[str]) -> list[str]:
        return proper_names(self.circuit, names) if names else []

    def _plan(self, group: str) -> list[Schedule]:
        lasting, passing = self.lesions, self.inactivations
        schedules = []
        lesioned: frozenset[str] = frozenset()
        for schedule in plan(self.design, group, self.seed):
            phase, name = schedule.phase, str(schedule.phase.name)
            with at(self.design.source), at(place_of(group, phase.name)):
                lesioned = lesioned.union(lasting.get(name, ()), self._parts(phase.lesions))
                silent = lesioned.union(passing.get(name, ()), self._parts(phase.inactivations))
            schedules.append(replace(schedule, silent=silent, lesioned=lesioned))
        return schedules

    def trials(self, group: str) -> int:
        return sum(schedule.phase.trials for schedule in self.schedules[group])

    def is_live(self, group: str) -> bool:
        return self._all_live or any(s.phase.schedule for s in self.schedules[group])

    def lanes(self, group: str, subjects: int) -> int:
        if self.is_live(group):
            return 1
        most = min(
            (_TRIALS_IN_A_BLOCK if s.phase.span is None else _STREAM_TRIALS_IN_A_BLOCK)
            // max(1, s.phase.trials)
            for s in self.schedules[group]
        )
        return min(lanes_for(self.layouts[group], subjects), max(1, most))

    def compile(self) -> None:
        """Have every step compiled, so that a progress bar times the run alone."""
        group = next(iter(self.schedules))
        self._machine(group, self.lanes(group, self.subjects)).bind()

    def _machine(self, group: str, lanes: int) -> Machine:
        key = self.layouts[group], lanes
        if key not in self._machines:
            self._machines[key] = Machine(*key, self.learn)
        return self._machines[key]

    def run(self, group: str, subjects: range, progress: Progress) -> Cohort:
        """Run some of a group's subjects. The first one's final state is kept, or all if live."""
        schedules, live = self.schedules[group], self.is_live(group)
        cohort = Cohort.blank(group, schedules, self.channels[group], len(subjects))
        if self.processes:
            cohort.delivered = np.full(cohort.codes.shape, np.nan)
        films = [Film(self.design, self.layouts[group], schedule) for schedule in schedules]
        lanes = self.lanes(group, len(subjects))
        for column in range(0, len(subjects), lanes):
            block = subjects[column : column + lanes]
            machine = self._machine(group, len(block))
            machine.admit(block, (self.seed, group))
            if live:
                self._run_live(machine, block[0], column, cohort, progress)
            else:
                sheet = cohort.channels.sheet(cohort.measures, cohort.records, column)
                for film, met in zip(films, cohort.met[:, column : column + lanes], strict=True):
                    met[:] = replay(machine, film, block, column, cohort, sheet, progress.report)
            if live or not column:
                state = machine.state[:, :1].copy()
                cohort.memories[block[0]] = Memory(
                    machine.layout, state, block[0], schedules[-1].lesioned
                )
            progress.finish_stretch(len(block) * self.trials(group))
        self._check_divergence(cohort, subjects)
        return cohort

    def _run_live(
        self, machine: Machine, subject: int, column: int, cohort: Cohort, progress: Progress
    ) -> None:
        occupant = LiveSubject(machine, column, cohort, progress.report)
        chamber = Chamber(self.design, occupant, subject, (self.seed, cohort.name))
        given = perform(chamber, cohort.schedules, subject, self.processes)
        for schedule, codes in zip(cohort.schedules, given, strict=True):
            cohort.codes[column, schedule.first_trial : schedule.first_trial + len(codes)] = codes
        cohort.logs[subject] = chamber.log

    def _check_divergence(self, cohort: Cohort, subjects: range) -> None:
        stability, responses = Stability(cohort.schedules), cohort.responses
        if not stability.in_doubt(responses):
            return
        layout = self.layouts[cohort.name]
        alike = all(value.shape[-1] == 1 for value in layout.initial.values())
        found = stability.diverged(layout, responses, subjects, alike and not self.may_diverge)
        for column, trial, error in found:
            if not self.may_diverge:
                place = f"group {cohort.name!r}, subject {subjects[column] + 1}, trial {trial + 1}"
                raise ConditioningError(f"{place}: {error}")
            cohort.measures[..., column] = np.nan
