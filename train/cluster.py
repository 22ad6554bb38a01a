"""Taking part in a job that torchrun or Slurm launched. Lightning's DDP does all the training."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from lightning_fabric.plugins.environments import SLURMEnvironment, TorchElasticEnvironment
from torch.distributed import DistError, TCPStore

from skimtrack.errors import InputError

PATIENCE = timedelta(days=7)  # The first rank may have all of ImageNet VID to prepare.


@dataclass(frozen=True)
class Job:
    """A launcher started every rank of this command, and they meet at `address`."""

    rank: int
    ranks: int
    nodes: int
    address: str
    port: int

    def from_first_rank(self, work: Callable[[], Any]) -> Any:
        """Do `work` on rank 0 alone, and give all ranks its result, which JSON must carry."""
        try:
            store = TCPStore(self.address, self.port + 1, self.ranks, self.rank == 0, PATIENCE)
            if self.rank == 0:
                store.set("result", json.dumps(work()))
            result = json.loads(store.get("result"))
            store.set(f"read by {self.rank}", "")
            if self.rank == 0:
                store.wait([f"read by {rank}" for rank in range(self.ranks)])
            return result
        except DistError as error:
            raise InputError(f"rank {self.rank} lost the others; see rank 0's output") from error

    def child_environment(self) -> dict[str, str]:
        """Stages meet on a port of their own: torchrun's store would keep the last one's keys."""
        return {"MASTER_PORT": str(self.port + 2), "TORCHELASTIC_USE_AGENT_STORE": "False"}


def launched_job() -> Job | None:
    cluster: TorchElasticEnvironment | SLURMEnvironment
    if TorchElasticEnvironment.detect():
        cluster = TorchElasticEnvironment()
        nodes = cluster.world_size() // int(os.environ["LOCAL_WORLD_SIZE"])
    elif SLURMEnvironment.detect():
        cluster = SLURMEnvironment()
        nodes = int(os.environ.get("SLURM_NNODES", 1))
    else:
        return None
    if cluster.world_size() == 1:
        return None
    return Job(
        cluster.global_rank(), cluster.world_size(), nodes, cluster.main_address, cluster.main_port
    )


def is_first_rank() -> bool:
    job = launched_job()
    # Otherwise Lightning itself starts the other ranks, and marks them like this.
    return job.rank == 0 if job else not any(int(os.environ.get(k, 0)) for k in _RANK_VARIABLES)


def on_first_rank(work: Callable[[], Any]) -> Any:
    """Do `work` once. A launcher's other ranks wait for its result; Lightning's start after it."""
    if job := launched_job():
        return job.from_first_rank(work)
    return work() if is_first_rank() else None


_RANK_VARIABLES = ("LOCAL_RANK", "NODE_RANK")
