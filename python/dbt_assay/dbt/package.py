"""The dbt package that belongs to this runner."""

import shutil
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import yaml
from dbt.config.runtime import RuntimeConfig
from packaging.version import Version

from dbt_assay.model.errors import AssayError

_CONTENTS = ("dbt_project.yml", "macros", "models", "tests")
_READ_BY_DBT = (".sql", ".yml", ".md")


def package_directory() -> Path:
    here = Path(__file__).resolve().parents[1]
    # A wheel carries the package; an editable install finds it at the root of the checkout.
    return here / "dbt_package" if (here / "dbt_package").is_dir() else here.parents[1]


def copy_package(destination: Path) -> None:
    """Replaces the package's files in `destination`, and leaves any other files there alone."""
    destination.mkdir(parents=True, exist_ok=True)
    for name in _CONTENTS:
        source, copy = package_directory() / name, destination / name
        if copy.is_dir():
            shutil.rmtree(copy)
        if source.is_dir():
            shutil.copytree(source, copy, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source, copy)


def require_current_package(runtime: RuntimeConfig) -> None:
    """Refuses an older package, which would ignore what the runner asks of a scan. dbt reports a missing one."""
    installed = Path(runtime.project_root, runtime.packages_install_path, "assay")
    if not (installed / "dbt_project.yml").is_file():
        return
    found, own = _version(installed), _version(package_directory())
    if found < own:
        raise AssayError(
            f"The project's assay package is version {found}, and this needs {own}. "
            "Run `assay init` if that added it; otherwise update packages.yml and run `dbt deps`."
        )


def fingerprint(package: Path) -> str:
    """A digest of a package's files. It is the same whichever line endings git has checked them out with."""
    digest = sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in _files(package)):
        content = (package / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(name.encode() + b"\0" + content + b"\0")
    return digest.hexdigest()


def _version(package: Path) -> Version:
    return Version(yaml.safe_load((package / "dbt_project.yml").read_bytes())["version"])


def _files(package: Path) -> Iterator[Path]:
    for name in _CONTENTS:
        paths = [package / name, *(package / name).rglob("*")]
        yield from (path for path in paths if path.suffix in _READ_BY_DBT and path.is_file())
