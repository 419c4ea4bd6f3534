"""Changes to a project's files that are made together or not at all."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dbt_assay.model.errors import AssayError
from dbt_assay.services.init import yaml_edit


class Changes:
    """Names are relative to the project."""

    def __init__(self, project_dir: Path, backups: Path) -> None:
        self.project_dir = project_dir
        self._backups = backups
        self._kept: dict[Path, Path | None] = {}
        self._new_folders: list[Path] = []

    def text(self, name: str) -> str:
        """With its BOM and line ends; empty if there is no such file."""
        path = self.project_dir / name
        try:
            return path.read_bytes().decode() if path.exists() else ""
        except UnicodeDecodeError:
            raise AssayError(f"{name} is not UTF-8, which dbt needs. Save it as that.") from None

    def content(self, name: str) -> dict[str, Any]:
        return yaml_edit.load(self.text(name), name)

    def keep(self, name: str) -> Path:
        """To call before a file or folder is changed, by whomever. Returns where it is."""
        path = (self.project_dir / name).resolve()
        if path not in self._kept:
            backup = self._backups / str(len(self._kept)) if path.exists() else None
            if backup:
                _copy(path, backup)
            self._kept[path] = backup
            self._new_folders += [folder for folder in path.parents if not folder.exists()]
        return path

    def write(self, name: str, text: str) -> None:
        path = self.keep(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def set(self, name: str, keys: Sequence[str], value: Any) -> None:
        self.write(name, yaml_edit.with_value(self.text(name), name, keys, value))

    def undo(self) -> None:
        for path, backup in reversed(self._kept.items()):
            if path.is_dir():
                shutil.rmtree(path)
            if backup is None:
                if path.exists():
                    path.unlink()
            elif not path.exists() or path.read_bytes() != backup.read_bytes():
                _copy(backup, path)
        for folder in self._new_folders:
            with suppress(OSError):  # Never made, or filled by someone else.
                folder.rmdir()


@contextmanager
def all_or_nothing(project_dir: Path) -> Iterator[Changes]:
    with TemporaryDirectory() as backups:
        changes = Changes(project_dir, Path(backups))
        try:
            yield changes
        except BaseException as error:
            changes.undo()
            if isinstance(error, AssayError | OSError):
                raise AssayError(f"{error}\nThe project is as it was.") from error
            raise


def _copy(source: Path, destination: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, destination, symlinks=True)
    else:
        shutil.copy2(source, destination)
