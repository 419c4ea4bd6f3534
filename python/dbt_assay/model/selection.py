"""Choosing datasets by name or glob, as `--select` does."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from dbt_assay.model.config.scope import covers_dataset, matches
from dbt_assay.model.errors import AssayError

Selection = str | Sequence[str]


def patterns_of(selection: Selection) -> list[str]:
    """The names and globs in a selection; as in dbt, one argument may hold several, separated by spaces."""
    arguments = [selection] if isinstance(selection, str) else selection
    if any(not argument.strip() for argument in arguments):
        raise AssayError("--select is empty. Name a dataset, or leave the option out to select them all.")
    return [pattern for argument in arguments for pattern in argument.split()]


def select_datasets(selection: Selection, datasets: Collection[str], *, exact: bool = False) -> list[str]:
    """The selected datasets in order of name. An empty selection gives all, and every pattern must match a dataset.

    `orders` selects `orders.v2` too, unless `exact` is set. Commands that delete, mute or overrule set it.
    """
    selected: set[str] = set()
    patterns = patterns_of(selection)
    is_selected = matches if exact else covers_dataset
    for pattern in patterns:
        found = {dataset for dataset in datasets if is_selected(dataset, [pattern])}
        if not found:
            nearest = get_close_matches(pattern, datasets, n=1)
            hint = f'Did you mean "{nearest[0]}"?' if nearest else "Use a model's name, source_name.table or a * glob."
            raise AssayError(f'--select "{pattern}" matches no scanned dataset. {hint}')
        selected |= found
    return sorted(selected if patterns else datasets)
