"""Adds the package to a project as a copy inside it, so that a clone of the project needs only `dbt deps`."""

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
from dbt_assay.services.init.project_files import ProjectFiles
from dbt_assay.services.init.result import InitResult
from dbt_assay.services.target import Target

_FOLDERS = ("packages/assay", "vendor/assay", "assay_package")
_STAMP = "assay_copy.json"  # Marks a folder as our copy, and has its version and fingerprint.
_LOCK_FILE = "package-lock.yml"


def install_package(target: Target, files: ProjectFiles, result: InitResult) -> None:
    """Adds or refreshes the copy of the package, unless the project gets it from elsewhere, and then installs it."""
    listing = "dependencies.yml" if "packages" in files.read_yaml("dependencies.yml") else "packages.yml"
    original_text, entries = files.read_text(listing), files.read_yaml(listing).get("packages", [])
    if entries is None:
        files.set_yaml_value(listing, ["packages"], [])  # dbt refuses the key without a list.
    config = load_config(target.invocation)
    if config.project_name == PACKAGE:
        raise AssayError('The project is named "assay", like the package. Give it another name in dbt_project.yml.')

    if folder := _listed_copy(config, files.project_dir):
        _refresh_copy(files, folder, result)
    elif not (entries and _is_in_lock_file(target, files)):
        folder = _free_folder(config, files.project_dir)
        _write_copy(files, folder)
        with_copy = [*(entries or []), {"local": folder}]
        files.write(listing, yaml_edit.with_value(original_text, listing, ["packages"], with_copy))
        if entries:
            _add_to_lock_file(target, files, folder)
        result.package = folder
        result.changes.append(f"Copied the package to {folder}, and added it to {listing}.")

    install_dir = files.project_dir / config.packages_install_path
    installed = {path.parent.name for path in install_dir.glob("*/dbt_project.yml")}
    if result.package or PACKAGE not in installed or len(installed) < len(config.packages.packages):
        target.progress("Installing packages")
        files.back_up(_LOCK_FILE)
        files.back_up(config.packages_install_path)  # dbt empties it first.
        target.dbt_or_raise(["deps"])
        result.changes.append("Ran dbt deps.")


def _listed_copy(config: RuntimeConfig, project_dir: Path) -> str | None:
    """Returns the local package that an earlier `assay init` made, even if its folder has been deleted since."""
    for folder in (str(entry.local) for entry in config.packages.packages if hasattr(entry, "local")):
        is_deleted = Path(folder).as_posix() in _FOLDERS and not (project_dir / folder).exists()
        if is_deleted or (project_dir / folder / _STAMP).is_file():
            return folder
    return None


def _is_in_lock_file(target: Target, files: ProjectFiles) -> bool:
    """Whether the project or another package lists Assay. Only the lock file has the name behind a URL."""
    _write_lock_file(target, files)
    return any(entry.get("name") == PACKAGE for entry in files.read_yaml(_LOCK_FILE)["packages"])


def _write_lock_file(target: Target, files: ProjectFiles) -> None:
    """Has dbt write the lock file. dbt leaves it as it is if it matches the list of packages."""
    target.progress("Resolving packages")
    files.back_up(_LOCK_FILE)
    target.dbt_or_raise(["deps", "--lock"])


def _add_to_lock_file(target: Target, files: ProjectFiles, folder: str) -> None:
    """dbt upgrades every package when the list changes. To prevent that, the old versions get the new list's hash."""
    text, locked = files.read_text(_LOCK_FILE), files.read_yaml(_LOCK_FILE)["packages"]
    _write_lock_file(target, files)
    new_hash = files.read_yaml(_LOCK_FILE)["sha1_hash"]
    files.write(_LOCK_FILE, text)
    files.set_yaml_value(_LOCK_FILE, ["packages"], [*locked, {"local": folder, "name": PACKAGE}])
    files.set_yaml_value(_LOCK_FILE, ["sha1_hash"], new_hash)


def _free_folder(config: RuntimeConfig, project_dir: Path) -> str:
    """Returns a folder that dbt neither empties nor reads as the project's own, and that git does not ignore."""
    reserved = [config.packages_install_path, config.target_path, *config.clean_targets, *config.all_source_paths]
    for folder in _FOLDERS:
        path = (project_dir / folder).resolve()
        is_taken = path.exists() and not (path / _STAMP).is_file()
        is_reserved = any(path.is_relative_to((project_dir / name).resolve()) for name in reserved)
        if not (is_taken or is_reserved or _is_ignored_by_git(project_dir, folder)):
            return folder
    raise AssayError(
        f"No place for the package: each of {', '.join(_FOLDERS)} exists, is in use by dbt or is ignored by git."
    )


def _is_ignored_by_git(project_dir: Path, folder: str) -> bool:
    """Whether git would leave out the folder. If it ignores the whole project, any folder will do."""
    if not shutil.which("git"):
        return False

    def is_ignored(name: str) -> bool:
        command = ["git", "check-ignore", "--quiet", name]
        return subprocess.run(command, cwd=project_dir, capture_output=True).returncode == 0

    return is_ignored(f"{folder}/dbt_project.yml") and not is_ignored("dbt_project.yml")


def _refresh_copy(files: ProjectFiles, folder: str, result: InitResult) -> None:
    """Makes the copy match this runner, unless it is newer or has been edited."""
    path = files.project_dir / folder
    if path.exists():
        present, stamp = fingerprint(path), files.read_yaml(f"{folder}/{_STAMP}")
        if present == fingerprint(package_directory()):
            return
        if _version_numbers(str(stamp.get("version"))) > _version_numbers(version("assay-dbt")):
            result.notes.append(f"{folder} is from Assay {stamp['version']}, and stays. Upgrade this runner to match.")
            return
        if present != stamp.get("fingerprint"):
            result.notes.append(f"{folder} has been edited, and stays. Delete it and run this again for a new copy.")
            return
    _write_copy(files, folder)
    result.package = folder
    result.changes.append(f"Refreshed the package in {folder}.")


def _write_copy(files: ProjectFiles, folder: str) -> None:
    path = files.back_up(folder)
    copy_package(path)
    stamp = {"version": version("assay-dbt"), "fingerprint": fingerprint(path)}
    (path / _STAMP).write_text(json.dumps(stamp, indent=2) + "\n", encoding="utf-8")


def _version_numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:3]]
