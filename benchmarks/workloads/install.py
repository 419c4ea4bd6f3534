"""What the package costs a project that is not scanning: the same project with it and without it."""

from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.dbt_project import DbtProject
from benchmarks.measure import Trial, require
from benchmarks.table import Ratio, Row


def _cold_parse(project: DbtProject, packages: set[str]) -> Trial:
    def check(output: str) -> None:
        require(project.packages() == packages, f"dbt parsed {sorted(project.packages())}, not {sorted(packages)}.")

    return replace(project.cold_parse(), check=check)


def run(bench: Bench) -> list[Row]:
    plain = bench.project({}, [], with_assay=False)
    monitored = bench.project({}, [])
    # The first run creates the schema, which later ones do not.
    warm_up = {"plain": plain.run("floor"), "monitored": monitored.run("floor")}
    replace(bench, repeat=1).measure(**{f"warm_up_{name}": trial for name, trial in warm_up.items()})

    cpu = bench.measure(
        parse_without=_cold_parse(plain, {"bench"}),
        parse_with=_cold_parse(monitored, {"bench", "assay"}),
        run_without=plain.run("floor"),
        run_with=monitored.run("floor"),
    )
    sent_without, sent_with = len(plain.statements()), len(monitored.statements())

    def pair(label: str, name: str, target: float) -> list[Row]:
        without, with_assay = cpu[f"{name}_without"], cpu[f"{name}_with"]
        return [
            Row(f"{label}, without Assay", without),
            Row(f"{label}, with Assay", with_assay, Ratio(with_assay.total, without.total, "that without", target)),
        ]

    return [
        *pair("Cold `dbt parse`", "parse", 1.6),
        *pair("`dbt run` of an unrelated model", "run", 1.05),
        Row("Its statements, without Assay", str(sent_without)),
        Row("Its statements, with Assay", str(sent_with), Ratio(sent_with, sent_without, "those without", 1)),
    ]
