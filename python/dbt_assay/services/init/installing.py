"""Adding the package to a project: as a copy inside it, which a clone of the project has too."""

import json
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

from dbt.config.runtime import RuntimeConfig

from dbt_assay.dbt.manifest import PACKAGE
from dbt_assay.dbt.package import copy_package, fingerprint, package_directory
from dbt_assay.dbt.project import load_config
from dbt_assay.model.errors import AssayError
from dbt_assay.services.init import yaml_edit
from dbt_assay.services.init.changes import Changes
from dbt_assay.services.init.result import InitResult
from dbt_assay.services.target import Target

_PLACES = ("packages/assay", "vendor/assay", "assay_package")
_STAMP = "assay_copy.json"
_LOCK = "package-lock.yml"


def install(target: Target, changes: Changes, result: InitResult) -> None:
    listing = "dependencies.yml" if "packages" in changes.content("dependencies.yml") else "packages.yml"
    text, entries = changes.text(listing), changes.content(listing).get("packages", [])
    if entries is None:
        changes.set(listing, ["packages"], [])  # dbt refuses the key without a list.
    config = load_config(target.invocation)
    if config.project_name == PACKAGE:
        raise AssayError('The project is named "assay", like the package. Give it another name in dbt_project.yml.')

    folders = [str(entry.local) for entry in config.packages.packages if hasattr(entry, "local")]
    for folder in folders:
        is_lost = Path(folder).as_posix() in _PLACES and not (changes.project_dir / folder).exists()
        if is_lost or (changes.project_dir / folder / _STAMP).is_file():
            _refresh(changes, folder, result)
            break
    else:
        if not (entries and _is_locked(target, changes)):
            folder = _free_place(config, changes.project_dir)
            _copy(changes, folder)
            changes.write(
                listing, yaml_edit.with_value(text, listing, ["packages"], [*(entries or []), {"local": folder}])
            )
            if entries:
                _extend_lock(target, changes, folder)
            result.package = folder
            result.changes.append(f"Copied the package to {folder}, and added it to {listing}.")

    installed = changes.project_dir / config.packages_install_path
    projects = {path.parent.name for path in installed.glob("*/dbt_project.yml")}
    if result.package or PACKAGE not in projects or len(projects) < len(config.packages.packages):
        target.progress("Installing packages")
        changes.keep(_LOCK)
        changes.keep(config.packages_install_path)  # dbt empties it first.
        target.dbt_or_raise(["deps"])
        result.changes.append("Ran dbt deps.")


def _is_locked(target: Target, changes: Changes) -> bool:
    """Whether the package is listed, here or by another package. Only the lock file tells the name behind a URL."""
    _lock(target, changes)
    return any(entry.get("name") == PACKAGE for entry in changes.content(_LOCK)["packages"])


def _lock(target: Target, changes: Changes) -> None:
    """dbt leaves a lock file alone that matches the list of packages."""
    target.progress("Resolving packages")
    changes.keep(_LOCK)
    target.dbt_or_raise(["deps", "--lock"])


def _extend_lock(target: Target, changes: Changes, folder: str) -> None:
    """A changed list makes dbt upgrade every package. This keeps the locked versions, under the new list's hash."""
    text, locked = changes.text(_LOCK), changes.content(_LOCK)["packages"]
    _lock(target, changes)
    new_hash = changes.content(_LOCK)["sha1_hash"]
    changes.write(_LOCK, text)
    changes.set(_LOCK, ["packages"], [*locked, {"local": folder, "name": PACKAGE}])
    changes.set(_LOCK, ["sha1_hash"], new_hash)


def _free_place(config: RuntimeConfig, project_dir: Path) -> str:
    """One that dbt neither empties nor reads as the project's own, and that git does not ignore."""
    reserved = [config.packages_install_path, config.target_path, *config.clean_targets, *config.all_source_paths]
    for place in _PLACES:
        path = (project_dir / place).resolve()
        is_taken = path.exists() and not (path / _STAMP).is_file()
        is_reserved = any(path.is_relative_to((project_dir / folder).resolve()) for folder in reserved)
        if not (is_taken or is_reserved or _is_ignored(project_dir, place)):
            return place
    raise AssayError(
        f"No place for the package: each of {', '.join(_PLACES)} exists, is in use by dbt or is ignored by git."
    )


def _is_ignored(project_dir: Path, place: str) -> bool:
    """A project that lies in an ignored folder as a whole is not git's concern."""
    if not shutil.which("git"):
        return False
    project, package = (
        subprocess.run(["git", "check-ignore", "--quiet", name], cwd=project_dir, capture_output=True).returncode == 0
        for name in ("dbt_project.yml", f"{place}/dbt_project.yml")
    )
    return package and not project


def _refresh(changes: Changes, folder: str, result: InitResult) -> None:
    path = changes.project_dir / folder
    if path.exists():
        present, stamp = fingerprint(path), changes.content(f"{folder}/{_STAMP}")
        if present == fingerprint(package_directory()):
            return
        if _release(str(stamp.get("version"))) > _release(version("assay-dbt")):
            result.notes.append(f"{folder} is from Assay {stamp['version']}, and stays. Upgrade this runner to match.")
            return
        if present != stamp.get("fingerprint"):
            result.notes.append(f"{folder} has been edited, and stays. Delete it and run this again for a new copy.")
            return
    _copy(changes, folder)
    result.package = folder
    result.changes.append(f"Refreshed the package in {folder}.")


def _copy(changes: Changes, folder: str) -> None:
    path = changes.keep(folder)
    copy_package(path)
    stamp = {"version": version("assay-dbt"), "fingerprint": fingerprint(path)}
    (path / _STAMP).write_text(json.dumps(stamp, indent=2) + "\n", encoding="utf-8")


def _release(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:3]]
