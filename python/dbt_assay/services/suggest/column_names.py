"""Guesses from a column's name what it holds."""

import re

_KEY_WORDS = {"id", "key", "uuid", "guid", "pk", "sk"}


def has_words(name: str, pattern: str) -> bool:
    """Whether the pattern matches some whole words of the name, once that is written in snake case."""
    return re.search(f"(^|_)({pattern})($|_)", "_".join(_split_words(name))) is not None


def is_key(name: str) -> bool:
    """Whether the name ends in a word such as `id` or `key`."""
    return not _KEY_WORDS.isdisjoint(_split_words(name)[-1:])


def is_key_of(name: str, dataset: str) -> bool:
    """Whether the name suits the dataset's own key, as `id` and `order_id` suit `stg_orders`."""
    entity = "_".join(_split_words(name)[:-1])
    singular_or_plural = f"{entity}(e?s)?|{entity[:-1]}ies"
    return is_key(name) and (not entity or has_words(dataset, f"({singular_or_plural})$"))


def _split_words(name: str) -> list[str]:
    """Splits snake case, camel case or a phrase into lower-case words."""
    separated = re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
    return re.findall(r"[^\W_]+", separated.lower())
