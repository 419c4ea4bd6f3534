"""`assay report`."""

from pathlib import Path

from dbt_assay.dbt.invocation import StrPath
from dbt_assay.model.errors import AssayError
from dbt_assay.model.selection import Selection
from dbt_assay.services.context import Context

FILE_NAME = "assay_report.html"


def report(context: Context, select: Selection = (), *, output: StrPath | None = None) -> Path:
    # These are imported here to keep them out of the start-up of every other command.
    from dbt_assay.services.report.content import read_content
    from dbt_assay.services.report.dataset import dataset_page
    from dbt_assay.services.report.document import report_document
    from dbt_assay.services.report.summary import summary

    config = context.config()
    path = _report_path(context, output)
    with context.open(select) as (warehouse, project_state):
        context.progress("Reading history")
        content = read_content(warehouse, project_state, config)
    context.progress("Writing the report")
    summary_data = summary(content)
    dataset_pages = (dataset_page(content, row["dataset"]) for row in summary_data["datasets"])
    html = report_document(summary_data, dataset_pages)

    # The file is renamed into place, so that a reader never finds half a report.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(html, encoding="utf-8", newline="\n")
    return draft.replace(path)


def _report_path(context: Context, output: StrPath | None) -> Path:
    if output is None:
        runtime = context.target.runtime
        return Path(runtime.project_root, runtime.target_path, FILE_NAME)
    path = Path(output).absolute()
    if path.is_dir() or str(output).endswith("/"):
        return path / FILE_NAME
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise AssayError(f"--output {output} would overwrite a file that is not a web page. Give a name in .html.")
    return path
