"""A digest in words, cut to a length that can be read. Every text is one plain line; channels add only layout."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

from dbt_assay.channels.links import alert_url, incident_url
from dbt_assay.model.alerts import Alert
from dbt_assay.model.digest import Digest, Entry
from dbt_assay.model.formatting import count, names, observation_time, printable

Rendered = TypeVar("Rendered")
RESOLVED = "resolved"
LINK_TEXT = "Open the report"
ALERT_LINK_TEXT, INCIDENT_LINK_TEXT = "Open", "Open the incident"
# How many incidents, and how many alerts of each, from the fullest message to the shortest.
_SIZES = ((20, 8), (20, 3), (10, 3), (10, 1), (5, 1), (2, 1), (1, 1))
_LONGEST_TEXT = 300
_LONGEST_NAME = 80
_ID_LENGTH = 8


@dataclass(frozen=True)
class Line:
    dataset: str | None  # Unless it is the incident's own.
    text: str
    url: str | None = None

    def __str__(self) -> str:
        return f"{self.dataset}: {self.text}" if self.dataset else self.text


@dataclass(frozen=True, kw_only=True)
class Item:
    incident_id: str
    label: str  # A priority, or RESOLVED.
    title: str
    detail: str
    url: str | None
    lines: tuple[Line, ...]
    more: str | None  # The alerts that are left out.
    affected: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Outline:
    subject: str  # Stands alone, in an inbox or a notification.
    headline: str  # Holds none of the user's text.
    summary: str
    items: tuple[Item, ...]
    more: str | None  # The incidents that are left out.
    report_url: str | None


def outline(digest: Digest, max_incidents: int = _SIZES[0][0], max_alerts: int = _SIZES[0][1]) -> Outline:
    headline, where = _headline(digest), f"{clip(digest.project, _LONGEST_NAME)} ({clip(digest.target, _LONGEST_NAME)})"
    counts = ", ".join(f"{number:,} {priority}" for priority, number in digest.counts.items() if number)
    causes = list(dict.fromkeys(entry.incident.dataset for entry in digest.incidents or digest.resolved))
    lead = f": {clip(causes[0], _LONGEST_NAME)}{' and others' if causes[1:] else ''}" if causes else ""
    report_url = digest.report_url if (digest.report_url or "").startswith(("https://", "http://")) else None
    left_out = [
        f"{count(rest, noun)} with {count([alert for entry in rest for alert in entry.alerts], 'alert')}"
        for noun, entries in (("more incident", digest.incidents), ("more resolved incident", digest.resolved))
        if (rest := entries[max_incidents:])
    ]
    return Outline(
        subject=f"[{where}] {headline}{lead}",
        headline=headline,
        summary=" · ".join([where, *([count(digest.incidents, "incident"), counts] if counts else [])]),
        items=(
            *(item(entry, max_alerts, report_url) for entry in digest.incidents[:max_incidents]),
            *(_resolved_item(entry, report_url) for entry in digest.resolved[:max_incidents]),
        ),
        more=f"Not shown: {', and '.join(left_out)}. See them with: assay alerts" if left_out else None,
        report_url=report_url,
    )


def fitted(digest: Digest, render: Callable[[Outline], Rendered], fits: Callable[[Rendered], bool]) -> Outline:
    """The fullest outline whose rendering fits. Links are given up only if not even the shortest has room for them."""
    for told, size in product((digest, replace(digest, report_url=None)), _SIZES):
        made = outline(told, *size)
        if fits(render(made)):
            break
    return made


def item(entry: Entry, max_alerts: int, report_url: str | None) -> Item:
    incident, first = entry.incident, entry.first
    chosen = set(_most_telling(entry)[:max_alerts])
    rest = [alert for alert in entry.alerts if alert not in chosen]
    datasets = list(dict.fromkeys(alert.dataset for alert in rest))
    where = names(datasets) if len(datasets) <= 3 else count(datasets, "dataset")
    return Item(
        incident_id=incident.incident_id,
        label=entry.priority,
        title=_title(entry),
        detail=_detail(entry, f"since {observation_time(first.observed_at, first.period, first.timezone)}"),
        url=incident_url(report_url, incident.incident_id),
        lines=tuple(_line(entry, alert, report_url) for alert in entry.alerts if alert in chosen),
        more=clip(f"and {count(rest, 'more alert')} in {where}") if rest else None,
        affected=tuple(
            clip(f"{count(nodes, kind)} affected: {names([node.split('.', 2)[-1] for node in nodes])}")
            for kind, nodes in (("exposure", incident.exposures), ("model", incident.models))
            if nodes
        ),
    )


def as_text(made: Outline) -> str:
    paragraphs = [f"{made.headline}\n{made.summary}", *("\n".join(_text_lines(one)) for one in made.items), made.more]
    return "\n\n".join(filter(None, [*paragraphs, made.report_url and f"{LINK_TEXT}: {made.report_url}"])) + "\n"


def clip(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Cuts from the middle, since a message ends with its figures."""
    text, half = printable(text), (longest - 1) // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[-half:]}"


def _headline(digest: Digest) -> str:
    raised = digest.alerts and f"{count(digest.alerts, 'alert')} in {count(digest.datasets, 'dataset')}"
    ended = digest.resolved and f"{count(digest.resolved_alerts, 'alert')} resolved"
    return ", ".join(part for part in (raised, ended) if part) or "Test message from Assay"


def _resolved_item(entry: Entry, report_url: str | None) -> Item:
    reasons = ", ".join(dict.fromkeys(alert.resolution or RESOLVED for alert in entry.alerts))
    line = _line(entry, entry.alerts[0], report_url)
    return Item(
        incident_id=entry.incident.incident_id,
        label=RESOLVED,
        title=_title(entry),
        detail=_detail(entry, reasons),
        url=incident_url(report_url, entry.incident.incident_id),
        lines=(replace(line, text=f"Was: {line.text}"),),
        more=None,
        affected=(),
    )


def _most_telling(entry: Entry) -> Sequence[Alert]:
    """Three alerts of the incident's own dataset, then one of each other dataset before a second of any."""
    seen: Counter[str] = Counter({entry.incident.dataset: -2})
    turns = {}
    for alert in entry.alerts:
        turns[alert] = seen[alert.dataset]
        seen[alert.dataset] += 1
    return sorted(turns, key=turns.__getitem__)


def _title(entry: Entry) -> str:
    segment = "" if entry.incident.segment is None else f", segment {clip(entry.incident.segment, _LONGEST_NAME)}"
    return clip(entry.incident.dataset, _LONGEST_NAME) + segment


def _detail(entry: Entry, note: str) -> str:
    return clip(f"{count(entry.alerts, 'alert')} · {note} · incident {entry.incident.incident_id[:_ID_LENGTH]}")


def _line(entry: Entry, alert: Alert, report_url: str | None) -> Line:
    is_own = alert.dataset == entry.incident.dataset
    dataset = None if is_own else clip(alert.dataset, _LONGEST_NAME)
    return Line(dataset, clip(alert.message), alert_url(report_url, alert.alert_id))


def _text_lines(one: Item) -> Iterator[str]:
    yield f"{one.label.upper()}: {one.title}"
    yield one.detail
    yield from ([one.url] if one.url else [])
    for line in one.lines:
        yield f"  - {line}"
        yield from ([f"    {line.url}"] if line.url else [])
    yield from ([f"  {one.more}"] if one.more else [])
    yield from one.affected
