"""`assay suggest`."""

from typing import Any

import click

from dbt_assay.cli.options import open_project, project_options


@click.command()
@project_options
def suggest(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Propose settings and expectations, as YAML to paste.

    They come from the stored profile, so scan first. No file is changed.
    """
    from dbt_assay.cli import output
    from dbt_assay.services.suggest.document import to_yaml

    with open_project(options) as project:
        suggestions = project.suggest(select)
    if as_json:
        output.show_json(suggestions)
    else:
        # dbt reads UTF-8, whatever the encoding of the terminal that this is redirected from.
        click.echo(to_yaml(suggestions).encode(), nl=False)
