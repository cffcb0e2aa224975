import pytest


@pytest.fixture
def assert_prints(capsys):
    """Checks that a lesson's script prints the figures that its workflow gave."""

    def check(script, *figures):
        script.main()
        printed = capsys.readouterr().out
        assert [figure for figure in figures if f"{figure:.3f}" not in printed] == []

    return check
