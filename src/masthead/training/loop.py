"""The one training loop. It runs to a time budget, and its schedule follows the clock."""

import copy
import logging
import math
import multiprocessing
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from lightning_fabric import Fabric

from masthead.networks.blocks import NORM_MOMENTUM
from masthead.networks.skeleton import Network
from masthead.overlap import usable_cores
from masthead.scene import Dataset
from masthead.training.batches import Feed
from masthead.training.checkpoint import Record, State, restore_checkpoint, save_checkpoint
from masthead.training.distill import distillation_losses
from masthead.training.optimizer import make_optimizers
from masthead.training.recipes import Recipe

_WARM_UP_STEPS = 30
_DECAY_SHARE = 0.7  # the last part of the budget, over which the learning rate falls to nothing
_AVERAGE_EVERY = 4  # steps
_AVERAGE_SPAN = 0.04  # of the steps so far
_SAVE_EVERY = 20.0  # seconds at most


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    recipe: Recipe
    network: Network  # with its starting weights
    is_fine_tuning: bool
    seconds: float
    checkpoint: Path  # resumed from if it exists
    record: Record  # of a run that has not begun
    seed: int = 0
    report: Callable[[Record], None] | None = None  # called after each save
    teacher: Network | None = None  # to distil from
    clock: Callable[[], float] = time.monotonic  # by which `seconds` are counted


def _cpu_gains_by_bfloat16() -> bool:
    """Without AMX, Intel's bfloat16 is slower than its float32. AMD's, told by SSE4a, is faster."""
    has = torch.cpu.get_capabilities().get
    return bool(has("amx_bf16") or (has("avx512_bf16") and has("sse4a")))


def make_fabric(devices: int | None) -> Fabric:
    """Every GPU unless told how many, else the CPU; bfloat16 only where it is faster."""
    logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
    if torch.cuda.is_available():
        accelerator, count = "cuda", devices or torch.cuda.device_count()
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        accelerator, count = "cpu", devices or 1
        has_bfloat16 = _cpu_gains_by_bfloat16()
    return Fabric(
        accelerator=accelerator,
        devices=count,
        strategy="ddp_spawn" if count > 1 else "auto",
        precision="bf16-mixed" if has_bfloat16 else "32-true",
    )


def run_job(fabric: Fabric, job: Job) -> None:
    """Train in this process, one of `fabric`'s. The result is left in the checkpoint."""
    if fabric.world_size > 1:
        torch.set_num_threads(max(1, usable_cores() // fabric.world_size))
    torch.set_flush_denormal(True)  # a confident logit's gradient would otherwise slow every convolution
    torch.backends.cudnn.benchmark = True
    network = _copy_to(job.network, fabric.device).train()
    teacher = job.teacher and _copy_to(job.teacher, fabric.device).eval()
    optimizers = make_optimizers(network, job.recipe)
    state = State(network, copy.deepcopy(network), optimizers, job.record.model_copy(deep=True))
    if job.checkpoint.exists():
        restore_checkpoint(state, job.checkpoint)
    record, model = state.record, fabric.setup_module(network)
    feed, stage = Feed(job.dataset, fabric.device, fabric.world_size), None

    began, saved_at = job.clock() - record.seconds, record.seconds
    sums: Counter[str] = Counter()
    launcher = multiprocessing.parent_process() if fabric.world_size > 1 else None
    while record.seconds < job.seconds:
        if launcher and not launcher.is_alive():  # killed: do not write over the run that resumes it
            raise SystemExit(1)
        progress = record.seconds / job.seconds
        due = job.recipe.at(progress, job.is_fine_tuning)
        if stage is not due and stage != due:
            stage, batches = due, feed.batches(due, seed=[job.seed, fabric.global_rank, record.steps])
        if not job.is_fine_tuning:
            _hasten_norms(network, record.steps)
        batch = fabric.to_device(next(batches))
        with torch.no_grad(), fabric.autocast():
            lesson = teacher(batch.image) if teacher else None
        prediction = model(*due.inputs(batch))
        terms = due.losses(prediction, batch)
        if lesson:
            terms |= distillation_losses(prediction, lesson, batch.image)
        fabric.backward(torch.stack(list(terms.values())).sum())
        if due.frozen_backbone:
            network.backbone.zero_grad()
        rate = _learning_rate(job, record.steps, progress)
        _step(state, rate)
        record.canvases += len(batch.image) * fabric.world_size
        record.seconds = fabric.broadcast(job.clock() - began)  # one clock, so all stop together
        sums.update({name: term.item() for name, term in terms.items()}, steps=1)

        is_due = record.seconds - saved_at >= min(_SAVE_EVERY, job.seconds / 10)
        if fabric.is_global_zero and (is_due or record.seconds >= job.seconds):
            means = {name: sums[name] / sums["steps"] for name in terms}
            record.history.append({"minutes": record.seconds / 60, "learning_rate": rate, **means})
            save_checkpoint(state, job.checkpoint)
            saved_at, sums = record.seconds, Counter()
            if job.report:
                job.report(record)


def _copy_to(network: Network, device: torch.device) -> Network:
    return copy.deepcopy(network).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _hasten_norms(network: Network, steps: int) -> None:
    """At their usual pace, batch norm's statistics would still be mostly made up when a short run ends."""
    if (momentum := 5 / (steps + 5)) >= NORM_MOMENTUM:
        for module in network.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.momentum = momentum


def _learning_rate(job: Job, steps: int, progress: float) -> float:
    peak = job.recipe.fine_tuning_rate if job.is_fine_tuning else job.recipe.learning_rate
    decay = (
        (1 + math.cos(math.pi * progress)) / 2
        if job.recipe.optimizer == "sgd"
        else (1 - progress) / _DECAY_SHARE
    )
    return peak * min(1, (steps + 1) / _WARM_UP_STEPS) * min(1, decay)


@torch.no_grad()
def _step(state: State, learning_rate: float) -> None:
    torch.nn.utils.clip_grad_norm_(state.network.parameters(), 10, error_if_nonfinite=True, foreach=True)
    for optimizer in state.optimizers:
        optimizer.param_groups[0]["lr"] = learning_rate
        optimizer.step()
        optimizer.zero_grad()
    state.record.steps += 1
    if state.record.steps % _AVERAGE_EVERY == 0:
        share = min(1, _AVERAGE_EVERY / (_AVERAGE_SPAN * state.record.steps))
        for mean, now in zip(
            state.average.state_dict().values(), state.network.state_dict().values(), strict=True
        ):
            if mean.is_floating_point():
                mean.lerp_(now, share)
