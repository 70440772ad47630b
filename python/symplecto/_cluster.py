"""Spreads rows over an executor. The executor does all the scheduling, and any recovery."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TypeVar

from ._arrays import Array

Result = TypeVar("Result")

TASK_SECONDS = 0.1
FEWEST_TASKS, MOST_TASKS = 16, 4096


def tasks_for(seconds: float) -> int:
    """Enough tasks to balance the workers, and few enough for one process to send."""
    return int(min(max(seconds / TASK_SECONDS, FEWEST_TASKS), MOST_TASKS))


def spread(executor: Executor, task: Callable[[Array], Result], rows: Array, tasks: int, group: int) -> list[Result]:
    """The results of `task` on up to `tasks` runs of whole groups of rows, in order."""
    groups = max(1, -(-len(rows) // group))
    size = -(-groups // tasks) * group
    futures: list[Future[Result]] = []
    try:
        for start in range(0, groups * group, size):
            futures.append(executor.submit(task, rows[start : start + size]))
        return [future.result() for future in futures]
    except BaseException:
        for future in futures:
            future.cancel()
        raise
