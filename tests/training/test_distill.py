import torch

from masthead.training.distill import distillation_losses, unexplained
from masthead.training.recipes.lookout import Lookout


def test_a_linear_mixture_is_explained_and_noise_is_not():
    torch.manual_seed(0)
    level = torch.randn(4, 8, 16, 16)
    mixture = torch.einsum("oc,bchw->bohw", torch.randn(5, 8), level) + 3
    assert unexplained([level], mixture) < 0.01
    assert unexplained([level], torch.randn(4, 5, 16, 16)) > 0.95


def test_a_pupil_comes_closer_to_a_wider_teacher():
    torch.manual_seed(0)
    pupil = Lookout(widths=(8,) * 5, depths=(1,) * 4, finest_width=8).network(2)
    teacher = Lookout(widths=(16,) * 5, depths=(1,) * 4, finest_width=16).network(2)
    images = torch.randint(256, (4, 64, 128, 3), dtype=torch.uint8)
    with torch.no_grad():
        lesson = teacher(images)
    optimizer, history = torch.optim.Adam(pupil.parameters(), 0.01), []
    for _ in range(15):
        terms = distillation_losses(pupil(images), lesson, images)
        history.append({name: term.item() for name, term in terms.items()})
        optimizer.zero_grad()
        sum(terms.values()).backward()
        optimizer.step()
    assert all(history[-1][name] < history[0][name] for name in terms)
