"""The life of a series' alerts: a run of faulty points is one alert, open for as long as the run lasts."""

from collections.abc import Callable, Iterator
from itertools import groupby

from dbt_assay.alerting.points import Point
from dbt_assay.model.alerts import Alert

Episode = list[Point]  # Anomalous points in a row.


def series_alerts(points: list[Point], known: list[Alert], alert_of: Callable[[Episode], Alert]) -> Iterator[Alert]:
    """The new and changed alerts of one series, from its points in order of time and the alerts that it has had.

    Each point has `observed_at`, `expected`, `is_anomaly`, `is_new` and `is_echo`.
    """
    episodes = [list(run) for is_anomaly, run in groupby(points, key=lambda point: point["is_anomaly"]) if is_anomaly]
    lasting = episodes[-1] if points[-1]["is_anomaly"] else None

    for alert in filter(lambda alert: alert.is_open, known):
        own = [episode for episode in episodes if _overlaps(alert, episode)]
        if not own:
            is_learning = points[-1]["expected"] is None
            yield alert.resolved("settings changed" if is_learning else "restated")
            continue
        episodes = [episode for episode in episodes if episode not in own]
        faults = [point for episode in own for point in episode if point["observed_at"] >= alert.observed_at]
        updated = alert_of(faults).continuing(alert)
        yield updated if own[-1] is lasting else updated.resolved("recovered")

    for episode in episodes:
        start = next((index for index, point in enumerate(episode) if point["is_new"] and not point["is_echo"]), None)
        if start is None:
            continue
        if episode is lasting:
            yield alert_of(episode[start:])
        elif not any(_overlaps(alert, episode) for alert in known):
            yield alert_of(episode[start:]).resolved("recovered")


def _overlaps(alert: Alert, episode: Episode) -> bool:
    return bool(episode[0]["observed_at"] <= alert.last_observed_at and episode[-1]["observed_at"] >= alert.observed_at)
