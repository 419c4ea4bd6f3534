"""A model's folder, on disk or in an object store. A file is written under a hidden name, and published when whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from dbt_assay.services.export.location import Location

FILE_NAME = "part-0.parquet"
ROW_GROUP_BYTES = 16_000_000
UPLOAD_BYTES = 16_000_000
S3_COPY_BYTES = 5_000_000_000  # The largest file that S3 will copy.


class Store:
    """A folder in an object store. A file is published by a copy, which appears whole or not at all."""

    def __init__(self, files: Any, root: str) -> None:
        """`files` is one of pyarrow's file systems."""
        self.files = files
        self.root = root
        self._staged: list[str] = []

    def partitions(self) -> set[str]:
        """The partitions' folders, relative to the root, that hold a file which is not hidden."""
        entries = self.files.get_file_info(fs.FileSelector(self.root, allow_not_found=True, recursive=True))
        return {
            "/".join(entry.path.split("/")[-3:-1])
            for entry in entries
            if entry.is_file and not entry.base_name.startswith(("_", "."))
        }

    def stage(self) -> str:
        """Returns a new path that readers ignore, whether they list the folder or match *.parquet."""
        self._staged.append(f"{self.root}/_{uuid4().hex}.partial")
        return self._staged[-1]

    def write_parquet(self, staged: str, schema: pa.Schema, tables: Iterable[pa.Table]) -> int:
        """Writes the tables to one file, a row group at a time, and returns the number of rows."""
        rows = 0
        row_group: list[pa.Table] = []
        row_group_bytes = 0
        with self.files.open_output_stream(staged) as stream, pq.ParquetWriter(stream, schema) as writer:
            for table in tables:
                rows += table.num_rows
                row_group.append(table)
                row_group_bytes += table.nbytes
                if row_group_bytes >= ROW_GROUP_BYTES:
                    writer.write_table(pa.concat_tables(row_group))
                    stream.flush()  # Waits for the upload, which would otherwise queue in memory without limit.
                    row_group, row_group_bytes = [], 0
            if row_group:
                writer.write_table(pa.concat_tables(row_group))
        return rows

    @contextmanager
    def local_file(self, staged: str) -> Iterator[str]:
        """Yields a path on this machine. What the block writes there becomes the staged file."""
        with TemporaryDirectory() as folder:
            path = Path(folder, FILE_NAME)
            yield str(path)
            with path.open("rb") as source:
                self._upload(source, staged)

    def publish(self, staged: str, partition: str) -> bool:
        """Gives a staged file its name in a partition's folder. Returns False if another export came first."""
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
        """Uploads a file again if it is too large for S3 to copy. An upload too appears only when it ends."""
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
    """A folder on this machine. A file is published by a hard link."""

    def stage(self) -> str:
        Path(self.root).mkdir(parents=True, exist_ok=True)
        return super().stage()

    @contextmanager
    def local_file(self, staged: str) -> Iterator[str]:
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
    """Yields the store for a folder under `location`, and deletes its staged files afterwards."""
    store: Store
    if location.is_folder:
        store = Folder(fs.LocalFileSystem(), Path(location.address, folder).as_posix())
    else:
        files, path = fs.FileSystem.from_uri(location.url)
        store_class = S3 if files.type_name == "s3" else Store
        store = store_class(files, f"{path.rstrip('/')}/{folder}")
    try:
        yield store
    finally:
        store.discard_staged()
