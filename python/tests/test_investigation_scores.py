"""The six scores of a value."""

from dbt_assay.model.investigations import SCORES, Pattern
from dbt_assay.services.investigate.scores import CountedValue, score_values

PATTERNS = [
    Pattern("compressed", "L", 80, None, False),
    Pattern("compressed", "LSD-D", 20, None, False),
    Pattern("expanded", "L12", 50, None, False),
    Pattern("expanded", "LL", 30, None, False),
    Pattern("expanded", "L8SD-D", 20, None, False),
]


def scores(patterns, *values):
    counted = [CountedValue("", rows, None, [], [], compressed, expanded) for rows, compressed, expanded in values]
    return [[value.scores[name] for name in SCORES] for value in score_values(counted, patterns)]


def test_a_score_is_the_rows_with_a_trait_over_those_with_the_commonest():
    """`L12` and `L8SD-D` are both 12 long."""
    assert scores(PATTERNS, (40, "L", "L12"), (30, "L", "LL"), (10, "LSD-D", "L8SD-D")) == [
        [1, 1, 1, 1, 1, 1],
        [30 / 50, 1, 30 / 40, 30 / 70, 1, 1],
        [20 / 50, 20 / 80, 10 / 40, 1, 20 / 80, 20 / 80],
    ]


def test_a_value_whose_pattern_is_not_listed_counts_its_own_rows():
    assert scores(PATTERNS, (5, "???", "???")) == [[5 / 50, 5 / 80, 1, 5 / 70, 5 / 80, 1]]


def test_sampled_patterns_give_no_score_above_one():
    assert scores(PATTERNS, (90, "L", "L12")) == [[1] * 6]


def test_without_patterns_only_frequency_is_known():
    assert scores([], (8, "D", "D"), (2, "D", "DD"))[1] == [None, None, 2 / 8, None, None, None]
