"""The ``random_state`` argument."""

import numpy as np

type RandomState = int | np.random.Generator | np.random.RandomState | None


def make_generator(random_state: RandomState) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise type(error)(
            "random_state must be None, an integer of at least 0 or a NumPy generator, "
            f"got {random_state!r}"
        ) from error
