"""Edits a project's files so that the edits are made together or not at all."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dbt_assay.model.errors import AssayError
from dbt_assay.services.init import yaml_edit


class ProjectFiles:
    """Reads and writes files by their paths within the project, and keeps a backup of each that it changes."""

    def __init__(self, project_dir: Path, backup_dir: Path) -> None:
        self.project_dir = project_dir
        self._backup_dir = backup_dir
        self._backups: dict[Path, Path | None] = {}  # None for a path that did not exist.
        self._new_folders: list[Path] = []

    def read_text(self, name: str) -> str:
        """Returns the text with its BOM and line ends as they are, or "" if there is no such file."""
        path = self.project_dir / name
        try:
            return path.read_bytes().decode() if path.exists() else ""
        except UnicodeDecodeError:
            raise AssayError(f"{name} is not UTF-8, which dbt needs. Save it as that.") from None

    def read_yaml(self, name: str) -> dict[str, Any]:
        return yaml_edit.load(self.read_text(name), name)

    def back_up(self, name: str) -> Path:
        """Call this before anything, such as dbt, changes a file or folder. Returns its absolute path."""
        path = (self.project_dir / name).resolve()
        if path not in self._backups:
            backup = self._backup_dir / str(len(self._backups)) if path.exists() else None
            if backup:
                _copy(path, backup)
            self._backups[path] = backup
            self._new_folders += [folder for folder in path.parents if not folder.exists()]
        return path

    def write(self, name: str, text: str) -> None:
        path = self.back_up(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def set_yaml_value(self, name: str, keys: Sequence[str], value: Any) -> None:
        self.write(name, yaml_edit.with_value(self.read_text(name), name, keys, value))

    def undo(self) -> None:
        for path, backup in reversed(self._backups.items()):
            if path.is_dir():
                shutil.rmtree(path)
            if backup is None:
                if path.exists():
                    path.unlink()
            elif not path.exists() or path.read_bytes() != backup.read_bytes():
                _copy(backup, path)
        for folder in self._new_folders:
            with suppress(OSError):  # The folder was never made, or someone else has put a file in it.
                folder.rmdir()


@contextmanager
def all_or_nothing(project_dir: Path) -> Iterator[ProjectFiles]:
    """Restores the project's files if the block fails or is interrupted."""
    with TemporaryDirectory() as backup_dir:
        files = ProjectFiles(project_dir, Path(backup_dir))
        try:
            yield files
        except BaseException as error:
            files.undo()
            if isinstance(error, AssayError | OSError):
                raise AssayError(f"{error}\nThe project is as it was.") from error
            raise


def _copy(source: Path, destination: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, destination, symlinks=True)
    else:
        shutil.copy2(source, destination)
