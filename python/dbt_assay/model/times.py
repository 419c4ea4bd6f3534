"""Reading the times that users give."""

from datetime import UTC, date, datetime

from dbt_assay.model.errors import AssayError


def parse_time(value: str | date, name: str) -> datetime:
    """Reads an ISO date or time, and gives it in UTC. One without a zone is taken as UTC. `name` is for errors."""
    try:
        parsed = datetime.fromisoformat(str(value))
    except ValueError:
        raise AssayError(f'{name}: "{value}" is not an ISO date or time, such as 2024-05-17T06:00:00Z.') from None
    if not 1000 <= parsed.year < 9000:
        raise AssayError(f'{name}: "{value}" is not between the years 1000 and 9000.')
    return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
