"""The networks of method="resnet" that start from the identity, as a reference in PyTorch.

Leading axes are a batch.
"""

import torch


def compute_prefix_sums(steps):
    return torch.nn.functional.pad(steps.cumsum(-1), (1, 0))


def normalize_cumsum(steps):
    return compute_prefix_sums(steps) / steps.sum(-1, keepdim=True)


def compute_spline_warp(parameters, t):
    z = t
    for log_slopes in parameters:
        slopes = log_slopes[..., 0, :].clamp(-7, 7).exp()
        areas = compute_prefix_sums((slopes[..., 1:] + slopes[..., :-1]) / 2)
        bin_count = slopes.shape[-1] - 1
        index = (z * bin_count).long().clamp(max=bin_count - 1)
        fraction = z * bin_count - index
        left, right = slopes.gather(-1, index), slopes.gather(-1, index + 1)
        z = (areas.gather(-1, index) + fraction * (left + fraction * (right - left) / 2)) / areas[
            ..., -1:
        ]
    return z


def compute_dense_warp(parameters, t, model):
    z, activation = t, getattr(torch, model.activation)
    for weights in parameters:
        s = activation((weights[..., :-1] @ z[..., 1:, None])[..., 0] + weights[..., -1])
        if model.layer == "derivative":
            z = normalize_cumsum(z.diff() * (1 + model.h * s))
        else:
            inner = z[..., 1:-1]
            envelope = (inner * (1 - inner)).clamp(min=0) if model.layer == "vanishing" else 1
            z = torch.cat([t[..., :1], inner + model.h * envelope * s[..., :-1], t[..., -1:]], -1)
    steps, soft = z.diff(), 0.1 * t.diff()
    return normalize_cumsum((steps + (steps**2 + soft**2).sqrt()) / 2 + 1e-6 * soft)


def compute_loss(parameters, t, u, v, model):
    """For unit-norm SRVs u and v with uniform times, and knots t that split u's edges equally."""
    z = (
        compute_spline_warp(parameters, t)
        if model.layer == "pointwise"
        else compute_dense_warp(parameters, t, model)
    )
    m, knots_per_edge = v.shape[-2], (t.shape[-1] - 1) // u.shape[-2]
    edge = (z * m).long().clamp(max=m - 1)
    rows = edge[..., None].expand(*edge.shape, v.shape[-1])
    integral = (
        (v.cumsum(-2) - v).gather(-2, rows) + (z * m - edge)[..., None] * v.gather(-2, rows)
    ) / m**0.5
    segments = u.repeat_interleave(knots_per_edge, -2) / knots_per_edge**0.5
    # In single precision, rounding can merge two knots.
    widths = z.diff().clamp(min=torch.finfo(z.dtype).eps)
    return 2 - 2 * ((segments * integral.diff(dim=-2)).sum(-1) / widths.sqrt()).sum(-1)


def train_network(parameters, t, u, v, model):
    """The loss before each step and after the last. Modifies the parameters."""
    optimizer_type = torch.optim.Adam if model.optimizer == "adam" else torch.optim.SGD
    optimizer = optimizer_type([{"params": p.requires_grad_()} for p in parameters])
    widths = [p.shape[-1] - 1 for p in parameters]
    history = []
    for step in range(model.steps):
        for group, width in zip(optimizer.param_groups, widths, strict=True):
            group["lr"] = model.learning_rate * (1 - step / model.steps) * width / widths[0]
        optimizer.zero_grad()
        losses = compute_loss(parameters, t, u, v, model)
        losses.sum().backward()
        optimizer.step()
        history.append(losses.detach())
    return torch.stack([*history, compute_loss(parameters, t, u, v, model).detach()])
