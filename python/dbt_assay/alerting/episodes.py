"""An episode is a run of anomalous points in one series. It is one alert, which is open for as long as it lasts."""

from collections.abc import Callable, Iterator
from itertools import groupby

from dbt_assay.alerting.points import Point
from dbt_assay.model.alerts import Alert

Episode = list[Point]


def series_alerts(points: list[Point], known: list[Alert], make_alert: Callable[[Episode], Alert]) -> Iterator[Alert]:
    """Yields the new and changed alerts of one series, given its points in order of time and its earlier alerts.

    Each point has `observed_at`, `expected`, `is_anomaly`, `is_new` and `is_redundant`.
    """
    episodes = [list(run) for is_anomaly, run in groupby(points, key=lambda point: point["is_anomaly"]) if is_anomaly]
    ongoing = episodes[-1] if points[-1]["is_anomaly"] else None

    # An open alert takes over the episodes that it overlaps.
    for alert in filter(lambda alert: alert.is_open, known):
        overlapping = [episode for episode in episodes if _overlaps(alert, episode)]
        if not overlapping:
            is_learning = points[-1]["expected"] is None
            yield alert.resolved("settings changed" if is_learning else "restated")
            continue
        episodes = [episode for episode in episodes if episode not in overlapping]
        anomalies = [point for episode in overlapping for point in episode if point["observed_at"] >= alert.observed_at]
        updated = make_alert(anomalies).continuing(alert)
        yield updated if overlapping[-1] is ongoing else updated.resolved("recovered")

    # Each of the other episodes is a new alert, from its first point that may open one.
    for episode in episodes:
        openers = [index for index, point in enumerate(episode) if point["is_new"] and not point["is_redundant"]]
        if not openers:
            continue
        if episode is ongoing:
            yield make_alert(episode[openers[0] :])
        elif not any(_overlaps(alert, episode) for alert in known):
            yield make_alert(episode[openers[0] :]).resolved("recovered")


def _overlaps(alert: Alert, episode: Episode) -> bool:
    return bool(episode[0]["observed_at"] <= alert.last_observed_at and episode[-1]["observed_at"] >= alert.observed_at)
