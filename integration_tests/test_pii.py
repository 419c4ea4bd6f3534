"""Which texts count as PII. Each sample is a segment of its own, so that one scan judges them all."""

from datetime import datetime

import pytest

from integration_tests.harness.case import Case, add_cases, scan
from integration_tests.harness.table import Table
from integration_tests.oracle.pii import KINDS

SAMPLES = {
    "ann@example.com": {"email"},
    "write to Ann.Lee+shop@mail.example.co.uk today": {"email"},
    "meet @ noon": set(),
    "ann@localhost": set(),
    "4111111111111111": {"credit_card"},
    "card 4111 1111 1111 1111 declined": {"credit_card"},
    "5555-5555-5555-4444": {"credit_card"},
    "378282246310005": {"credit_card"},
    "3782 822463 10005": {"credit_card"},
    "6011111111111117": {"credit_card"},
    "tried 4111111111111112 then 4012888888881881": {"credit_card"},
    "4111111111111112": set(),  # the check digit is wrong
    "9111111111111110": set(),  # the check digit is right, but no issuer starts so
    "192.0.2.17": {"ip_address"},
    "from 198.51.100.255, twice": {"ip_address"},
    "2001:db8::8a2e:370:7334": {"ip_address"},
    "2001:0db8:0000:0000:0000:ff00:0042:8329": {"ip_address"},
    "192.0.2.256": set(),
    "1.2.3": set(),
    "10:30:45": set(),
    "212-555-0123": {"phone"},
    "call (212) 555-0123": {"phone"},
    "+1 212 555 0123": {"phone"},
    "+442079460123": {"phone"},
    "123-45-6789": {"ssn"},
    "SSN: 078-05-1120.": {"ssn"},
    "000-45-6789": set(),
    "666-45-6789": set(),
    "900-45-6789": set(),
    "123-00-6789": set(),
    "DE89370400440532013000": {"iban"},
    "pay to GB82 WEST 1234 5698 7654 32, please": {"iban"},
    "DE8937040044053201300": set(),  # a German one has 22 characters
    "ZZ89370400440532013000": set(),
    "10001": {"zip_code"},
    "New York, NY 10001-1234": {"zip_code"},
    "ann@example.com or 212-555-0123": {"email", "phone"},
    "550e8400-e29b-41d4-a716-446655440000": set(),
    "41111111-1111-1111-8111-111111111111": set(),
    "ORD-12345": set(),
    "ORD-2024-000123": set(),
    "1234567890123": set(),
    "2024-01-31": set(),
    "2024-01-31T10:00:00.12345": set(),
    "31.01.2024": set(),
    "$12345.67": set(),
    "12345.67": set(),
    "1,234,567.89": set(),
}


@pytest.fixture(scope="module")
def counts(project):
    rows = [(number, sample) for number, sample in enumerate(SAMPLES)] * 5
    table = Table("samples", {"number": "int", "sample": "text"}, rows)
    add_cases(project, {"samples": Case(table, {"segment": "number", "columns": ["sample"]})})
    scanned = scan(project, datetime(2024, 2, 1), views=["assay_metrics"])
    stored = scanned.rows("assay_metrics", "samples", metric="pii_count")
    return {(row["segment"], row["dimension"]): row["value"] for row in stored}


@pytest.mark.parametrize("sample", SAMPLES)
def test_rows_are_counted_under_each_kind_they_hold(counts, sample):
    segment = str(list(SAMPLES).index(sample))
    assert {kind: counts[segment, kind] for kind in KINDS} == {kind: 5 * (kind in SAMPLES[sample]) for kind in KINDS}
