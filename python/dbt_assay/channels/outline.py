"""A digest put into words and cut to a readable length. Every text is one plain line, and channels add only layout."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from urllib.parse import quote

from dbt_assay.model.alerts import Alert
from dbt_assay.model.digest import Digest, DigestEntry
from dbt_assay.model.formatting import count, names, observation_time, printable

RESOLVED = "resolved"
REPORT_LINK_TEXT = "Open the report"
INCIDENT_LINK_TEXT = "Open the incident"
ALERT_LINK_TEXT = "Open"
# The sizes to try, from the fullest message to the shortest: how many incidents, and how many alerts of each.
_SIZES = ((20, 8), (20, 3), (10, 3), (10, 1), (5, 1), (2, 1), (1, 1))
_MAX_TEXT_LENGTH = 300
_MAX_NAME_LENGTH = 80
_SHORT_ID_LENGTH = 8


@dataclass(frozen=True)
class Line:
    """One alert of an incident."""

    dataset: str | None  # None if it is the incident's own dataset.
    text: str
    url: str | None = None

    def __str__(self) -> str:
        return f"{self.dataset}: {self.text}" if self.dataset else self.text


@dataclass(frozen=True, kw_only=True)
class Item:
    """One incident of a message."""

    incident_id: str
    label: str  # A priority, or RESOLVED.
    title: str
    detail: str
    url: str | None
    lines: tuple[Line, ...]
    omitted: str | None = None  # Counts the alerts that are left out.
    affected: tuple[str, ...] = ()  # Names the exposures and models downstream.


@dataclass(frozen=True, kw_only=True)
class Outline:
    subject: str  # It is read alone, in an inbox or a notification.
    headline: str  # It holds none of the user's text.
    summary: str
    items: tuple[Item, ...]
    omitted: str | None  # Counts the incidents that are left out.
    report_url: str | None


def fit_outline(digest: Digest, fits: Callable[[Outline], bool]) -> Outline:
    """Returns the fullest outline that fits. It drops the links only if even the shortest has no room for them."""
    for report_url in (digest.report_url, None):
        for max_incidents, max_alerts in _SIZES:
            outline = _outline(replace(digest, report_url=report_url), max_incidents, max_alerts)
            if fits(outline):
                return outline
    return outline


def subject(digest: Digest) -> str:
    """Returns a line such as "[shop (prod)] 5 alerts in 2 datasets: orders and others"."""
    text = f"[{_project_and_target(digest)}] {_headline(digest)}"
    causes = list(dict.fromkeys(entry.incident.dataset for entry in digest.incidents or digest.resolved))
    if causes:
        text += f": {_clip_name(causes[0])}"
    if len(causes) > 1:
        text += " and others"
    return text


def open_item(entry: DigestEntry, max_alerts: int, report_url: str | None) -> Item:
    incident, earliest = entry.incident, entry.earliest_alert
    since = observation_time(earliest.observed_at, earliest.period, earliest.timezone)
    shown = set(_by_importance(entry)[:max_alerts])
    affected = []
    for kind, node_ids in (("exposure", incident.exposures), ("model", incident.models)):
        if node_ids:
            node_names = [node_id.split(".", 2)[-1] for node_id in node_ids]
            affected.append(_clip(f"{count(node_ids, kind)} affected: {names(node_names)}"))
    return Item(
        incident_id=incident.incident_id,
        label=entry.priority,
        title=_title(entry),
        detail=_detail(entry, f"since {since}"),
        url=incident_url(report_url, incident.incident_id),
        lines=tuple(_line(entry, alert, report_url) for alert in entry.alerts if alert in shown),
        omitted=_omitted_alerts([alert for alert in entry.alerts if alert not in shown]),
        affected=tuple(affected),
    )


def alert_url(report_url: str | None, alert_id: str) -> str | None:
    return _page_url(report_url, "alerts", alert_id)


def incident_url(report_url: str | None, incident_id: str) -> str | None:
    return _page_url(report_url, "incidents", incident_id)


def _page_url(report_url: str | None, route: str, page_id: str) -> str | None:
    if not report_url:
        return None
    without_fragment = report_url.partition("#")[0]
    return f"{without_fragment}#/{route}/{quote(page_id, safe='')}"


def _outline(digest: Digest, max_incidents: int, max_alerts: int) -> Outline:
    summary = _project_and_target(digest)
    if digest.incidents:
        summary += f" · {count(digest.incidents, 'incident')} · {digest.counts_text}"
    items = [open_item(entry, max_alerts, digest.report_url) for entry in digest.incidents[:max_incidents]]
    items += [_resolved_item(entry, digest.report_url) for entry in digest.resolved[:max_incidents]]
    return Outline(
        subject=subject(digest),
        headline=_headline(digest),
        summary=summary,
        items=tuple(items),
        omitted=_omitted_incidents(digest, max_incidents),
        report_url=digest.report_url,
    )


def _project_and_target(digest: Digest) -> str:
    return f"{_clip_name(digest.project)} ({_clip_name(digest.target)})"


def _headline(digest: Digest) -> str:
    parts = []
    if digest.incidents:
        parts.append(f"{count(digest.alerts, 'alert')} in {count(digest.datasets, 'dataset')}")
    if digest.resolved:
        parts.append(f"{count(digest.resolved_alerts, 'alert')} resolved")
    return ", ".join(parts) or "Test message from Assay"


def _omitted_incidents(digest: Digest, max_incidents: int) -> str | None:
    parts = []
    for noun, entries in (("more incident", digest.incidents), ("more resolved incident", digest.resolved)):
        if omitted := entries[max_incidents:]:
            alerts = [alert for entry in omitted for alert in entry.alerts]
            parts.append(f"{count(omitted, noun)} with {count(alerts, 'alert')}")
    return f"Not shown: {', and '.join(parts)}. See them with: assay alerts" if parts else None


def _omitted_alerts(alerts: list[Alert]) -> str | None:
    if not alerts:
        return None
    datasets = list(dict.fromkeys(alert.dataset for alert in alerts))
    where = names(datasets) if len(datasets) <= 3 else count(datasets, "dataset")
    return _clip(f"and {count(alerts, 'more alert')} in {where}")


def _resolved_item(entry: DigestEntry, report_url: str | None) -> Item:
    resolutions = dict.fromkeys(alert.resolution or RESOLVED for alert in entry.alerts)
    line = _line(entry, entry.alerts[0], report_url)
    return Item(
        incident_id=entry.incident.incident_id,
        label=RESOLVED,
        title=_title(entry),
        detail=_detail(entry, ", ".join(resolutions)),
        url=incident_url(report_url, entry.incident.incident_id),
        lines=(replace(line, text=f"Was: {line.text}"),),
    )


def _by_importance(entry: DigestEntry) -> list[Alert]:
    """Puts three alerts of the incident's own dataset first, then one of each other dataset before a second of any."""
    next_rank: Counter[str] = Counter({entry.incident.dataset: -2})
    ranks = {}
    for alert in entry.alerts:
        ranks[alert] = next_rank[alert.dataset]
        next_rank[alert.dataset] += 1
    return sorted(ranks, key=lambda alert: ranks[alert])


def _title(entry: DigestEntry) -> str:
    title = _clip_name(entry.incident.dataset)
    if entry.incident.segment is not None:
        title += f", segment {_clip_name(entry.incident.segment)}"
    return title


def _detail(entry: DigestEntry, note: str) -> str:
    short_id = entry.incident.incident_id[:_SHORT_ID_LENGTH]
    return _clip(f"{count(entry.alerts, 'alert')} · {note} · incident {short_id}")


def _line(entry: DigestEntry, alert: Alert, report_url: str | None) -> Line:
    dataset = None if alert.dataset == entry.incident.dataset else _clip_name(alert.dataset)
    return Line(dataset, _clip(alert.message), alert_url(report_url, alert.alert_id))


def _clip_name(name: str) -> str:
    return _clip(name, _MAX_NAME_LENGTH)


def _clip(text: str, max_length: int = _MAX_TEXT_LENGTH) -> str:
    """Cuts from the middle, since an alert's message ends with its figures."""
    text = printable(text)
    half = (max_length - 1) // 2
    return text if len(text) <= max_length else f"{text[:half]}…{text[-half:]}"
