"""Inference in torch, for CUDA: in half precision, with the waiting threads' pictures in one batch."""

import threading
from concurrent.futures import Future
from queue import SimpleQueue

import numpy as np
import torch
from numpy.typing import NDArray

from throughball.models.networks.graph import Graph, Weights
from throughball.models.networks.torch_network import TorchNetwork

Outputs = list[NDArray[np.float32]]


class BatchingNetwork:
    """Whichever thread gets the device runs everything that has queued up meanwhile."""

    def __init__(self, graph: Graph, weights: Weights, device: str, *, half: bool) -> None:
        self._network, self._device, self._half = TorchNetwork(graph, weights).to(device).eval(), device, half
        self._waiting = SimpleQueue[tuple[NDArray[np.uint8], Future[Outputs]]]()
        self._running = threading.Lock()

    def __call__(self, pictures: NDArray[np.uint8]) -> Outputs:
        self._waiting.put((pictures, mine := Future[Outputs]()))
        with self._running:
            asked = [self._waiting.get() for _ in range(self._waiting.qsize())]
            for shape in {own.shape for own, _ in asked}:
                self._run([pair for pair in asked if pair[0].shape == shape])
        return mine.result()

    def _run(self, asked: list[tuple[NDArray[np.uint8], Future[Outputs]]]) -> None:
        try:
            with torch.inference_mode(), torch.autocast(self._device, torch.float16, self._half):
                batch = torch.from_numpy(np.concatenate([pictures for pictures, _ in asked])).to(self._device)
                outputs = [np.split(out.contiguous().cpu().numpy(), len(asked)) for out in self._network(batch)]
        except Exception as error:  # every waiting thread must hear of it
            for _, future in asked:
                future.set_exception(error)
            return
        for (_, future), own in zip(asked, zip(*outputs, strict=True), strict=True):
            future.set_result(list(own))
