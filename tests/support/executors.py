"""An executor that records the size of each task, and can inject a failure."""

import pickle
from concurrent.futures import Executor, Future


class RecordingExecutor(Executor):
    """Runs each task synchronously, after a pickle round trip. It fails after `limit` tasks."""

    _max_workers = 1

    def __init__(self, limit=None):
        self.task_sizes, self._limit = [], limit

    def submit(self, task, /, *args):
        future, message = Future(), pickle.dumps(task)
        if len(self.task_sizes) == self._limit:
            future.set_exception(RuntimeError("the worker failed"))
        else:
            self.task_sizes.append(len(message))
            future.set_result(pickle.loads(message)(*args))
        return future
