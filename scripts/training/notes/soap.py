"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of each matrix's gradient covariances."""

import torch

REFRESH = 20  # steps between two eigendecompositions


class Soap(torch.optim.Optimizer):
    """For small matrices, whose covariances cost next to nothing."""

    def __init__(self, matrices, lr, weight_decay):
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for matrix in group["params"]:
                direction = _direction(matrix.grad, self.state[matrix])
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(direction, alpha=group["lr"])


def _direction(gradient, state):
    if not state:
        state.update(step=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
        state["covariances"] = [gradient.new_zeros(size, size) for size in gradient.shape]
        state["bases"] = [torch.eye(size) for size in gradient.shape]
    state["step"] += 1
    rate = max(0.01, 1 / state["step"])
    left, right = state["bases"]
    state["mean"].lerp_(gradient, 0.05)
    state["square"].lerp_((left.T @ gradient @ right).square(), rate)
    direction = left @ (left.T @ state["mean"] @ right / (state["square"].sqrt() + 1e-9)) @ right.T
    for covariance, side in zip(state["covariances"], (gradient, gradient.T), strict=True):
        covariance.addmm_(side, side.T, beta=1 - rate, alpha=rate)
    if state["step"] % REFRESH == 1:
        new_left, new_right = state["bases"] = [
            torch.linalg.eigh(c.double())[1].float() for c in state["covariances"]
        ]
        state["square"] = (new_left.T @ left).square() @ state["square"] @ (right.T @ new_right).square()
    return direction
