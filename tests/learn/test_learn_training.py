"""Training, checkpoints and model files."""

import pickle

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import synthetic
from elasticurve.cli import main

torch = pytest.importorskip("torch")
safetensors = pytest.importorskip("safetensors.torch")

from elasticurve import learn  # noqa: E402
from elasticurve._backends.learned import tensor_files  # noqa: E402
from elasticurve.learn import _checkpoint, _fitting, _labels, _split  # noqa: E402

FUNCTIONS = synthetic.synthetic_1(60, seed=0)
SMALL_JOB = {"pairs": 100, "steps": 4}


def compute_matrix(model):
    return ec.pairwise(FUNCTIONS[:6], method=model)


@pytest.fixture(scope="module")
def model():
    return learn.train(FUNCTIONS, **SMALL_JOB)


@pytest.mark.parametrize("architecture", ["matching", "siamese"])
def test_training_lowers_the_held_out_error(architecture):
    tracks = [curve.points[:20, :2] for curve in synthetic.space_curves(150, seed=0)]
    before, after = (
        learn.train(tracks, architecture=architecture, pairs=2000, steps=steps).held_out
        for steps in (1, 80)
    )
    assert after.relative_error < 0.7 * before.relative_error


@pytest.mark.parametrize(
    ("dim", "closed", "ignore"),
    [(1, True, ()), (2, False, "rotation"), (2, True, ()), (3, True, "rotation"), (5, False, ())],
)
def test_training_supports_every_space(dim, closed, ignore):
    noise = np.random.default_rng(0).normal(size=(17, 6, dim))
    curves = noise[0] + np.geomspace(0.01, 1, 16)[:, None, None] * noise[1:]
    options = {"closed": closed, "ignore": ignore}
    trained = learn.train(curves, pairs=28, steps=2, **options)
    estimates = ec.pairwise(curves[::2], method=trained, **options)
    assert learn.accuracy(estimates, ec.pairwise(curves[::2], **options)).correlation > 0.9


def test_training_and_test_sets_are_disjoint_despite_duplicates():
    curves = [ec.Curve(values) for values in [*FUNCTIONS, *FUNCTIONS, np.zeros(90)]]
    parts = _split.split_curves(curves, 3000, 0.25, seed=0)
    assert len(parts.curves) == 60
    assert len(set(parts.training.flat)) == 45 and not set(parts.training.flat) & {*parts.test.flat}


@pytest.mark.parametrize(
    ("architecture", "module", "name"),
    [
        ("matching", _labels, "CurveCollection"),
        ("matching", _fitting, "_compute_rate_factor"),
        ("siamese", _fitting, "_compute_rate_factor"),
    ],
)
def test_an_interrupted_job_resumes_to_the_same_model(
    tmp_path, monkeypatch, architecture, module, name
):
    job = {"architecture": architecture, **SMALL_JOB}
    original, calls = getattr(module, name), []

    def interrupt_third_call(*args, **options):
        calls.append(args)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return original(*args, **options)

    monkeypatch.setattr(_checkpoint, "_SAVE_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(module, name, interrupt_third_call)
    with pytest.raises(KeyboardInterrupt):
        learn.train(FUNCTIONS, checkpoint=tmp_path, **job)
    resumed = learn.train(FUNCTIONS, checkpoint=tmp_path, **job)
    call_count = len(calls)
    np.testing.assert_array_equal(
        compute_matrix(resumed), compute_matrix(learn.train(FUNCTIONS, **job))
    )
    assert call_count == len(calls) - call_count + 1  # Only the interrupted call was made again.


def test_checkpoint_of_another_job_is_rejected(tmp_path):
    learn.train(FUNCTIONS, checkpoint=tmp_path, pairs=28, steps=1)
    for overrides in ({"curves": FUNCTIONS[1:]}, {"steps": 2}, {"seed": 1}):
        with pytest.raises(
            ValueError, match=f"another job, with different {next(iter(overrides))}"
        ):
            learn.train(
                **{"curves": FUNCTIONS, "pairs": 28, "steps": 1} | overrides, checkpoint=tmp_path
            )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"curves": FUNCTIONS[:10]}, "got 10 in total"),
        ({"curves": []}, "got 0 in total"),
        ({"curves": [*FUNCTIONS, [0, np.nan, 1, 2]]}, r"curves\[60\].*sample 1"),
        ({"holdout": 1}, "holdout"),
        ({"steps": 0}, "steps"),
        ({"architecture": "large"}, "architecture"),
        ({"device": "abacus"}, "device"),
        ({"checkpoint": __file__}, "must be a directory"),
    ],
)
def test_invalid_arguments_are_rejected(overrides, message):
    with pytest.raises(ValueError, match=message):
        learn.train(**{"curves": FUNCTIONS} | overrides)


def test_pytorch_rng_state_and_thread_count_are_restored():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with torch.no_grad():
        compute_matrix(learn.train(FUNCTIONS, pairs=28, steps=1))
    assert torch.equal(torch.get_rng_state(), state) and torch.get_num_threads() == threads


def test_model_round_trips_through_a_file(model, tmp_path):
    model.save(tmp_path / "model.safetensors")
    loaded = learn.load(tmp_path / "model.safetensors")
    assert (loaded.space, loaded.held_out) == (model.space, model.held_out)
    np.testing.assert_array_equal(compute_matrix(loaded), compute_matrix(model))


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: data[:-100], "corrupt"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (lambda data: data.replace(b'"version":"1"', b'"version":"9"'), "format version 9"),
        (lambda data: pickle.dumps({"weights": [1.0]}), "not a safetensors file"),
        (lambda data: safetensors.save({"w": torch.ones(1)}), "not an elasticurve model"),
    ],
)
def test_corrupt_and_foreign_files_are_rejected(model, tmp_path, corrupt, message):
    path = tmp_path / "model.safetensors"
    model.save(path)
    path.write_bytes(corrupt(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        learn.load(path)


def test_file_with_mismatched_weights_is_rejected(model, tmp_path):
    path = tmp_path / "model.safetensors"
    model.save(path)
    tensor_files.write_tensors(
        path, "model", tensor_files.read_tensors(path, "model")[0], {"w": torch.ones(1)}
    )
    with pytest.raises(ValueError, match="does not contain a model"):
        learn.load(path)


def test_train_command_matches_train_function(model, tmp_path, capsys):
    table, output = tmp_path / "functions.csv", tmp_path / "model.safetensors"
    np.savetxt(table, FUNCTIONS, delimiter=",")
    command = ["train", str(table), "--layout", "wide", "--pairs", "100", "--steps", "4", "-o"]
    assert main([*command, str(tmp_path / "missing" / output.name)]) == 1
    assert "no directory" in capsys.readouterr().err
    assert main([*command, str(output)]) == 0
    assert str(model.held_out) in capsys.readouterr().out
    np.testing.assert_array_equal(compute_matrix(learn.load(output)), compute_matrix(model))
    saved = tmp_path / "out" / "matrix.npy"
    saved.parent.mkdir()
    assert main(["distances", *command[1:4], "--model", str(output), "-o", str(saved)]) == 0
    np.testing.assert_array_equal(np.load(saved), ec.pairwise(FUNCTIONS, method=model))
