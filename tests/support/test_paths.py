"""The cache of build products."""

import pytest
from cipherslice.support import paths


def test_a_folder_is_made_once_for_its_inputs_and_again_after_a_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "BUILD", tmp_path)
    made = []

    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        paths.cached_folder("name", ["a"], fail)
    folders = [paths.cached_folder("name", inputs, made.append) for inputs in (["a"], ["a"], ["b"])]
    assert folders[0] == folders[1] != folders[2]
    assert made == folders[1:]
    assert not (folders[0] / "half").exists()
