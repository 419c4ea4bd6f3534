"""A model's folder, on disk or in an object store. A file is written under a hidden name, and published when whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from pyarrow import fs

from dbt_assay.services.export.location import Location

FILE_NAME = "part-0.parquet"
S3_COPY_BYTES, UPLOAD_BYTES = 5_000_000_000, 16_000_000


class Store:
    """In an object store, where a copy appears whole or not at all."""

    def __init__(self, files: Any, root: str) -> None:
        self.files, self.root = files, root
        self._staged: list[str] = []

    def partitions(self) -> set[str]:
        """The folders, relative to the root, that hold a file which a reader would read."""
        found = self.files.get_file_info(fs.FileSelector(self.root, allow_not_found=True, recursive=True))
        return {
            "/".join(each.path.split("/")[-3:-1])
            for each in found
            if each.is_file and not each.base_name.startswith(("_", "."))
        }

    def stage(self) -> str:
        """A new path that readers pass over, whether they list the folder or match *.parquet."""
        self._staged.append(f"{self.root}/_{uuid4().hex}.partial")
        return self._staged[-1]

    @contextmanager
    def on_disk(self, staged: str) -> Iterator[str]:
        """A path on this machine. What the block writes there becomes the staged file."""
        with TemporaryDirectory() as folder:
            path = Path(folder, FILE_NAME)
            yield str(path)
            with path.open("rb") as source:
                self._upload(source, staged)

    def publish(self, staged: str, partition: str) -> bool:
        """False if another export came first."""
        path = f"{self.root}/{partition}/{FILE_NAME}"
        if self.files.get_file_info(path).is_file:
            return False
        self._copy(staged, path)
        return True

    def discard_staged(self) -> None:
        for path in self._staged:
            with suppress(OSError):
                self.files.delete_file(path)

    def _copy(self, staged: str, path: str) -> None:
        self.files.copy_file(staged, path)

    def _upload(self, source: Any, path: str) -> None:
        with self.files.open_output_stream(path) as stream:
            while chunk := source.read(UPLOAD_BYTES):
                stream.write(chunk)
                stream.flush()  # Waits for the upload, which would otherwise queue in memory without limit.


class S3(Store):
    def _copy(self, staged: str, path: str) -> None:
        """What is too large for S3 to copy is uploaded again. That too appears only when it ends."""
        if self.files.get_file_info(staged).size <= S3_COPY_BYTES:
            super()._copy(staged, path)
            return
        try:
            with self.files.open_input_stream(staged) as source:
                self._upload(source, path)
        except BaseException:
            # pyarrow cannot abort an upload: it completes one that is cut short.
            with suppress(FileNotFoundError):
                self.files.delete_file(path)
            raise


class Folder(Store):
    def stage(self) -> str:
        Path(self.root).mkdir(parents=True, exist_ok=True)
        return super().stage()

    @contextmanager
    def on_disk(self, staged: str) -> Iterator[str]:
        yield staged

    def publish(self, staged: str, partition: str) -> bool:
        path = Path(self.root, partition, FILE_NAME)
        with Path(staged).open("rb+") as file:
            os.fsync(file.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.hardlink_to(staged)  # Unlike a rename, this never replaces a file.
        except OSError:
            if path.exists():
                return False
            Path(staged).rename(path)  # The file system has no links.
        return True


@contextmanager
def open_store(location: Location, folder: str) -> Iterator[Store]:
    store: Store
    if location.is_folder:
        store = Folder(fs.LocalFileSystem(), Path(location.address, folder).as_posix())
    else:
        files, path = fs.FileSystem.from_uri(location.url)
        store = (S3 if files.type_name == "s3" else Store)(files, f"{path.rstrip('/')}/{folder}")
    try:
        yield store
    finally:
        store.discard_staged()
