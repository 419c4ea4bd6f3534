"""Which kinds of PII a text holds. It knows the plain layouts only; test_pii.py lists the hard cases one by one."""

import ipaddress
import re
from functools import cache

KINDS = ("email", "credit_card", "ip_address", "phone", "ssn", "iban", "zip_code")


def passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(number // 10 + number % 10 for number in doubled) % 10 == 0


def is_iban(word: str) -> bool:
    """By the check digits of ISO 13616, which the scan's SQL does not use."""
    if not re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d]{11,29}", word):
        return False
    return int("".join(str(int(character, 36)) for character in word[4:] + word[:4])) % 97 == 1


def is_ip_address(word: str) -> bool:
    try:
        ipaddress.ip_address(word)
    except ValueError:
        return False
    return True


@cache
def kinds_in(text: str) -> frozenset[str]:
    words = text.split()
    tests = {
        "email": lambda word: re.fullmatch(r"[\w.+-]+@[\w-]+(\.[\w-]+)+", word),
        "credit_card": lambda word: re.fullmatch(r"(4\d|5[1-5])\d{14}", word) and passes_luhn(word),
        "ip_address": is_ip_address,
        "phone": lambda word: re.fullmatch(r"[2-9]\d\d-[2-9]\d\d-\d{4}", word),
        "ssn": lambda word: re.fullmatch(r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}", word),
        "iban": is_iban,
        "zip_code": lambda word: re.fullmatch(r"[0-9]{5}(-[0-9]{4})?", word),
    }
    return frozenset(kind for kind, test in tests.items() if any(map(test, words)))


def is_private(text: str) -> bool:
    return bool(kinds_in(text) - {"zip_code"})
