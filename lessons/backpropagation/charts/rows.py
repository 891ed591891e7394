"""Arranges a graph's boxes in rows, with the result at the bottom."""

from collections.abc import Mapping
from itertools import accumulate
from statistics import mean
from typing import NamedTuple

import numpy as np

from engine.gradients.graph import Graph

GAP = 10
MOST_EXTRA_GAP = 30
WIRE = 6  # the room that a line takes in a row that it only passes through


class Edge(NamedTuple):
    source: int
    target: int
    slot: int  # which of the target's inputs


class Arrangement(NamedTuple):
    level: dict[int, int]  # rows above the result
    across: dict[int, float]  # each box's middle
    wires: dict[Edge, list[float]]  # where each edge crosses the rows between, lowest first


def arrange(graph: Graph, widths: Mapping[int, float], room: float) -> Arrangement | None:
    """`widths` has each node that gets a box. Returns None where a row doesn't fit in the room.

    Each box sits as low as it can, and as near as it can to the boxes that use it.
    """
    edges = [
        Edge(source, target, slot)
        for target in widths
        for slot, source in enumerate(graph[target].inputs)
        if source in widths
    ]
    level = dict.fromkeys(widths, 0)
    for edge in reversed(edges):
        level[edge.source] = max(level[edge.source], level[edge.target] + 1)
    across, wires = {max(widths): room / 2}, {edge: list[float]() for edge in edges}

    def pull(edge: Edge) -> float:
        return wires[edge][-1] if wires[edge] else across[edge.target] + 2 * edge.slot - 1

    for row in range(1, max(level.values()) + 1):
        wanted: dict[int | Edge, float] = {
            node: mean(pull(edge) for edge in edges if edge.source == node)
            for node in widths
            if level[node] == row
        }
        wanted |= {e: pull(e) for e in edges if level[e.target] < row < level[e.source]}
        order = sorted(wanted, key=wanted.__getitem__)
        sizes = [GAP + (WIRE if isinstance(item, Edge) else widths[item]) for item in order]
        if sum(sizes) > room:
            return None
        extra = min(MOST_EXTRA_GAP, (room - sum(sizes)) / len(sizes))
        sizes = [size + extra for size in sizes]
        for item, x in zip(order, _spread([wanted[i] for i in order], sizes, room), strict=True):
            if isinstance(item, Edge):
                wires[item].append(x)
            else:
                across[item] = x
    return Arrangement(level, across, wires)


def _spread(wanted: list[float], sizes: list[float], room: float) -> list[float]:
    """Middles near the wanted ones, in order and apart: push right, push left, and average."""
    packed = np.array(list(accumulate(sizes))) - np.array(sizes) / 2
    slack = np.array(wanted) - packed
    pushed = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
    return list(packed + (pushed / 2).clip(0, max(0, room - sum(sizes))))
