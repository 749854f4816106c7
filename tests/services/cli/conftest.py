import pytest

from services.cli import main


@pytest.fixture
def coload(capsys):
    """Run a command, and give what it printed."""

    def run(*words):
        main([str(word) for word in words])
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must fail, and give its one line of complaint."""

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        assert stop.value.code
        [line] = (capsys.readouterr().err or stop.value.code).splitlines()
        return line

    return run
