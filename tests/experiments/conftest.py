import pytest

SEEDS = [1, pytest.param(2, marks=pytest.mark.long), pytest.param(3, marks=pytest.mark.long)]


@pytest.fixture(scope="module", params=SEEDS)
def run_with_seed(request, runner):
    """A function that runs an input with seed 1, and in the tests marked `long` with seeds 2 and 3."""
    return lambda source, overrides=None: runner.run(source, {"seed": request.param, **(overrides or {})})
