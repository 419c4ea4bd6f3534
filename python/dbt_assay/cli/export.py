"""`assay export`."""

from typing import Any

import click

from dbt_assay.cli.options import open_project, target_options
from dbt_assay.cli.terminal import print_result, print_text
from dbt_assay.model.formatting import count
from dbt_assay.model.results import ExportResult


@click.command()
@click.argument("model")
@click.argument("url")
@target_options
def export(model: str, url: str, as_json: bool, **options: Any) -> None:
    """Write a model as Parquet, by scan date and id.

    URL is a folder, or begins with s3://, gs:// or abfss://. Partitions that are there already are left alone.
    """
    with open_project(options) as project:
        result = project.export(model, url)
    print_result(result, as_json, print_export)


def print_export(result: ExportResult) -> None:
    if result.status == "written":
        rows = "1 row" if result.rows == 1 else f"{result.rows:,} rows"
        skipped = f" Already there: {result.skipped_partitions:,}." if result.skipped_partitions else ""
        print_text(f"Exported {result.model} to {result.url}: {rows} in {count(result.files, 'partition')}.{skipped}")
    elif result.status == "up_to_date":
        print_text(f"Nothing to export: {result.url} has every partition of {result.model}.")
    elif result.status == "withheld":
        print_text(f"Would have exported {result.model} ({result.reason})", "yellow")
