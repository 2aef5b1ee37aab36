"""Where jobs run: in this process, in processes of their own, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from mitoj.batch.options import BatchOptions
from mitoj.errors import MitoJError
from mitoj.threads import limit_threads

SCHEDULER_LOST = "The Dask scheduler went away; start it again and run the same command."
_CONNECT_SECONDS = 10


class WorkerDied(Exception):
    """The process that ran a job ended before the job did."""


@contextmanager
def open_executor(options: BatchOptions, images: int) -> Iterator[Executor]:
    """The executor for a batch of so many images. Leaving it stops whatever still runs."""
    if options.scheduler:
        with _dask(options.scheduler) as executor:
            yield executor
    elif images == 1:
        yield ThisProcess()  # no start-up to wait for, and all cores work on the one image
    else:
        import cv2

        # OpenCV's count respects a container's or a job scheduler's share of the machine.
        with _Processes(options.workers or cv2.getNumberOfCPUs()) as processes:
            yield processes


def _on_one_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a worker, which has only one core to itself."""
    limit_threads()
    return function(*arguments)


class ThisProcess(Executor):
    """Runs each job as it is submitted."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future:
        future: Future = Future()
        try:
            future.set_result(function(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future


class _Processes(Executor):
    """Spawned processes, each fed by a thread through a pipe.

    In a ProcessPoolExecutor, one process that dies fails every job. Here it fails only its own.
    """

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._workers: dict[int, tuple[Any, Any]] = {}
        self._starting = threading.Lock()
        self._open = True

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future:  # type: ignore[override]
        return self._threads.submit(self._call, (function, *arguments))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._open = False
        for process, _ in self._workers.values():
            process.kill()
        self._threads.shutdown()
        for process, pipe in self._workers.values():
            process.join()
            pipe.close()

    def _call(self, call: tuple[Any, ...]) -> Any:
        process, pipe = self._own_worker()
        try:
            pipe.send(call)
            result, error = pipe.recv()
        except (EOFError, OSError):
            process.join()
            raise WorkerDied from None
        if error is not None:
            raise error
        return result

    def _own_worker(self) -> tuple[Any, Any]:
        thread = threading.get_ident()
        with self._starting:
            if not self._open:
                raise WorkerDied
            if thread in self._workers and not self._workers[thread][0].is_alive():
                self._workers.pop(thread)[1].close()
            if thread not in self._workers:
                context = multiprocessing.get_context("spawn")
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
                theirs.close()
                self._workers[thread] = process, ours
        return self._workers[thread]


def _serve(pipe: Connection) -> None:
    """A worker's life: one call after another, for as long as the batch lives."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the batch's to handle
    # For the libraries that load later, and so escape threadpoolctl.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            call = pipe.recv()
            reply: tuple[Any, Exception | None]
            try:
                reply = _on_one_thread(*call), None
            except Exception as error:
                reply = None, error.with_traceback(None)
            pipe.send(reply)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


class _Cluster(Executor):
    """Dask's executor, with each job on one thread."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future:  # type: ignore[override]
        try:
            return self._executor.submit(_on_one_thread, function, *arguments)
        except Exception as error:  # Dask has no public class for a client that lost its scheduler
            raise MitoJError(SCHEDULER_LOST) from error


@contextmanager
def _dask(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise MitoJError(
            "scheduler needs Dask; install MitoJ with its extra, as mitoj[cluster]."
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise MitoJError(
            f"No Dask scheduler answers at '{address}'; start one, and give the address that it "
            "prints, such as tcp://host:8786."
        ) from None
    # Dask would log the loss of its scheduler as tracebacks.
    with silence_logging_cmgr(logging.CRITICAL), client:
        executor = client.get_executor(pure=False)
        try:
            yield _Cluster(executor)
        finally:
            executor.shutdown(wait=False)
