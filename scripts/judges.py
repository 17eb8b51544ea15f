"""Fitting and storing the small networks that choose word links and judge sentence pairs."""

import gzip
import json

import numpy as np
import torch

from fidelign.encoder.model import Encoder
from fidelign.lexical.judge import Judge
from fidelign.options.runtime import RuntimeOptions


class Remembering:
    """The recommended encoder, which reads each batch of sentences once."""

    def __init__(self, *depth):
        self.encoder, self.known = (
            Encoder("sentence-transformers/LaBSE", RuntimeOptions(), *depth),
            {},
        )

    def encode(self, sentences):
        if (key := tuple(sentences)) not in self.known:
            self.known[key] = self.encoder.encode(sentences)
        return self.known[key]


def lines(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode().split("\n")[:-1]


def fit_judge(rows, labels, weights, threshold, decay, width=24, steps=4000):
    torch.manual_seed(0)
    rows, labels, weights = (torch.tensor(each).float() for each in (rows, labels, weights))
    first, last = torch.nn.Linear(rows.shape[1], width), torch.nn.Linear(width, 1)
    network = torch.nn.Sequential(first, torch.nn.ReLU(), last)
    optimiser = torch.optim.Adam(network.parameters(), weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=steps)
    loss = torch.nn.functional.binary_cross_entropy_with_logits
    for batch in torch.randint(len(rows), (steps, 1024)):
        optimiser.zero_grad()
        loss(network(rows[batch])[:, 0], labels[batch], weights[batch]).backward()
        optimiser.step()
        schedule.step()
    hidden, bias, output, offset = (each.detach().numpy() for each in network.parameters())
    return Judge(hidden.T, bias, output[0], threshold - float(offset[0]))


def store(judges, path):
    weights = {
        kind: {
            key: np.round(np.float64(value), 3).tolist() for key, value in judge._asdict().items()
        }
        for kind, judge in judges.items()
    }
    path.write_text(json.dumps(weights, separators=(",", ":")) + "\n")
