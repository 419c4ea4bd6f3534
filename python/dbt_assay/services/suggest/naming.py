"""What the name of a column says of it."""

import re

_KEY_WORDS = {"id", "key", "uuid", "guid", "pk", "sk"}


def words(name: str) -> list[str]:
    """Of snake case, camel case or a phrase."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())


def says(name: str, pattern: str) -> bool:
    """Whether some whole words of the name, joined by `_`, match."""
    return re.search(f"(^|_)({pattern})($|_)", "_".join(words(name))) is not None


def is_key(name: str) -> bool:
    return not _KEY_WORDS.isdisjoint(words(name)[-1:])


def is_key_of(name: str, dataset: str) -> bool:
    """As `id` or `order_id` is for `stg_orders`."""
    stem = "_".join(words(name)[:-1])
    plurals = f"{stem}(e?s)?|{stem[:-1]}ies"
    return is_key(name) and (not stem or says(dataset, f"({plurals})$"))
