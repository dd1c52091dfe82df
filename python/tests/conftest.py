from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(params=sorted(folder.name for folder in (ROOT / "examples").iterdir()))
def example(request):
    return request.param


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
