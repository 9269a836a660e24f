"""Runs each experiment that the chosen targets need, over towns and seeds."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from city_sim.core.errors import InputError
from city_sim.studies.engines.base import Failure
from city_sim.studies.engines.local import LocalPool
from city_sim.studies.runs.compiling import compile_once
from city_sim.studies.validation.replicates import Experiment, Measures, Replicate, Settings
from city_sim.studies.validation.targets import Target, all_targets, find_experiment
from city_sim.studies.validation.verdicts import Validation, judge

_USUAL_SEEDS = 8


class Task(NamedTuple):
    topic: str
    experiment: str
    town: str
    seed: int


class ValidationPlan:
    """The targets of these towns. `only` keeps those of some files, experiments or names."""

    def __init__(
        self, towns: Sequence[str], seeds: Sequence[int], only: Sequence[str] = ()
    ) -> None:
        self.seeds, targets = seeds, all_targets()
        offered = [(town, each) for town in towns for each in targets if town in each.towns]
        for word in only:
            if not any(word in _names_of(each) for _, each in offered):
                topics = ", ".join(sorted({each.topic for _, each in offered}))
                raise InputError(
                    f"--only {word}: {' or '.join(towns)} has no target, experiment or topic of "
                    f"that name. The topics are {topics}."
                )
        self.targets = [pair for pair in offered if not only or _names_of(pair[1]) & set(only)]
        tasks = dict.fromkeys(task for pair in self.targets for task in self.tasks_of(*pair))
        # The largest towns first, so that the workers finish together.
        self.tasks = sorted(tasks, key=lambda task: -_experiment_of(task).residents)

    def tasks_of(self, town: str, target: Target) -> list[Task]:
        most = _experiment_of(target).most_seeds or len(self.seeds)
        seeds = self.seeds[: max(most, len(self.seeds) * most // _USUAL_SEEDS)]
        return [Task(target.topic, target.experiment, town, seed) for seed in seeds]

    @property
    def keys_set(self) -> set[str]:
        """The settings that its experiments vary themselves."""
        return {key for task in self.tasks for key in _experiment_of(task).sets}


def _names_of(target: Target) -> set[str]:
    return {target.name, target.experiment, target.topic}


def _experiment_of(user: Task | Target) -> Experiment:
    return find_experiment(user.topic, user.experiment)


def measure(task: Task, settings: Settings) -> Measures:
    compile_once(task.town)
    experiment = _experiment_of(task)
    return experiment(Replicate(task.town, task.seed, experiment.residents, settings))


def validate(
    plan: ValidationPlan, settings: Settings, jobs: int | None, task_done: Callable[[], None]
) -> Validation:
    found = {}
    with closing(LocalPool(jobs)) as pool:
        for place, measures in pool.map(measure, [(task, settings) for task in plan.tasks]):
            task = plan.tasks[place]
            if isinstance(measures, Failure):
                raise RuntimeError(
                    f"{task.experiment} failed on {task.town}, seed {task.seed}: {measures.reason}"
                )
            found[task] = measures
            task_done()
    verdicts = []
    for town, target in plan.targets:
        values = [found[task][target.name] for task in plan.tasks_of(town, target)]
        verdicts.append(judge(target, town, _experiment_of(target).residents, values))
    return Validation(plan.seeds, verdicts)
