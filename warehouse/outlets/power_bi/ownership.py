"""Keeps the export from overwriting what is not its own: another folder, or a project that a user has edited."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from warehouse.errors import WarehouseError

# Marks the folder, and lists each project file with the hashes that it may have if nobody has touched it.
_RECORD = ".warehouse-export.json"
_FOLLOWS = ".follows-a-home"
_ABSENT = ""


def claim(folder: Path, *, is_copy: bool) -> None:
    if is_copy and (folder / _FOLLOWS).exists():
        raise WarehouseError(f"{folder} is the export that follows another home. Choose an empty folder.")
    if not (folder / _RECORD).exists():
        _start(folder)
    if not is_copy:
        (folder / _FOLLOWS).touch()


def _start(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WarehouseError(f"{folder} holds something other than an export. Choose an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    _save(folder, {})


def save_project(folder: Path, files: Mapping[str, bytes], *, reset: bool) -> bool:
    """False if the project was edited, and so left as it is."""
    record = _load(folder)
    wanted = {name: _hash(content) for name, content in files.items()}
    found = {name: _hash_of(folder / name) for name in (*record, *files)}
    if not reset and any(found.values()) and any(found[name] not in record.get(name, [_ABSENT]) for name in found):
        return False
    # Either state is ours, should this stop halfway.
    _save(folder, {name: [found[name], wanted.get(name, _ABSENT)] for name in found})
    if reset:
        for item in {PurePosixPath(name).parts[0] for name in files}:
            shutil.rmtree(folder / item, ignore_errors=True)
    for name in record.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
        if (parent := (folder / name).parent).exists() and not any(parent.iterdir()):
            parent.rmdir()
    for name, content in files.items():
        if reset or found[name] != wanted[name]:
            _put(folder, name, content)
    _save(folder, {name: [digest] for name, digest in wanted.items()})
    return True


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _hash_of(path: Path) -> str:
    return _hash(path.read_bytes()) if path.exists() else _ABSENT


def _load(folder: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads((folder / _RECORD).read_bytes()))
    except ValueError:
        return {}


def _save(folder: Path, record: Mapping[str, list[str]]) -> None:
    _put(folder, _RECORD, json.dumps(record).encode())


def _put(folder: Path, name: str, content: bytes) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / ".writing").write_bytes(content)
    (folder / ".writing").replace(folder / name)
