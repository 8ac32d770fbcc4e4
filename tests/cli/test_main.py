import errno
import sys
from pathlib import Path

import pytest

from beltsort.cli import main
from tests.daemon.rig import write_config
from tests.ejection.plc import free_port


def test_another_users_state_folder_is_refused_in_words(tmp_path, monkeypatch, capsys):
    def exists(path, usual=Path.exists):  # No mode would keep root out.
        if path.parent == tmp_path / "state":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return usual(path)

    config = write_config(tmp_path, api={"port": free_port()})
    monkeypatch.setattr(Path, "exists", exists)
    monkeypatch.setattr(sys, "argv", ["beltsort", "mode", "--config", str(config)])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert "state/token is closed to this user" in capsys.readouterr().err
