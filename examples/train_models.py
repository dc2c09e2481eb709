"""Trains the shipped models, and the paper's network on the same labels.

    python examples/train_models.py WORK [NAME ...]

WORK keeps the checkpoints, so the script resumes, and gets the paper's networks for
examples/learned_tables.py. The shipped models are replaced in the source tree.
"""

import argparse
from pathlib import Path

from elasticurve import learn, synthetic

MODEL_DIRECTORY = (
    Path(__file__).parents[1] / "python" / "elasticurve" / "_backends" / "learned" / "models"
)

# A step of the paper's network is much cheaper than a matching step, so it gets more steps.
SIAMESE_STEP_FACTOR = 3


def generate_functions():
    """The examples test on other seeds."""
    return [
        *synthetic.synthetic_1(8000, seed=1),
        *synthetic.synthetic_2(8000, seed=2),
        *synthetic.functions(3000, extrema=(5, 4), seed=3),
        *synthetic.functions(1000, extrema=(60, 30), samples=300, seed=4),
        *synthetic.bursts(6000, seed=5),
    ]


# The curves, the pairs to label and the steps: a few minutes of one core for each stage.
RECIPES = {
    "functions": (generate_functions, 300_000, 3000),
    "outlines": (lambda: synthetic.outlines(12_000, seed=1), 45_000, 7000),
    "space_curves": (lambda: synthetic.space_curves(12_000, seed=1), 45_000, 4000),
}


def train_model(name: str, work_directory: Path, architecture: str) -> None:
    generate, pairs, steps = RECIPES[name]
    is_shipped = architecture == "matching"
    model = learn.train(
        generate(),
        ignore=("rotation", "scale"),
        architecture=architecture,
        pairs=pairs,
        steps=steps if is_shipped else SIAMESE_STEP_FACTOR * steps,
        holdout=0.1,
        checkpoint=work_directory / name,
    )
    model.save(
        MODEL_DIRECTORY / f"{name}.safetensors"
        if is_shipped
        else work_directory / f"{name}-siamese.safetensors"
    )
    print(model, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "work", type=Path, help="a directory for checkpoints and the paper's networks"
    )
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(RECIPES)} (default: all)")
    args = parser.parse_args()
    if unknown := set(args.names) - set(RECIPES):
        parser.error(f"there is no model named {unknown.pop()}")
    for architecture in ("matching", "siamese"):
        for name in args.names or RECIPES:
            train_model(name, args.work, architecture)


if __name__ == "__main__":
    main()
