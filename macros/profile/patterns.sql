{# Data: Unicode's white space, as the inside of a regex character class. #}
{% macro _space_class() %}
    {% do return('\t-\r \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000') %}
{% endmacro %}

{# SQL: whether a text is only white space. For most texts the first character settles it, without a regex. #}
{% macro _is_blank(d, sql) %}
    {%- set is_all_space = assay._is_all(d, sql, '[' ~ assay._space_class() ~ ']*') -%}
    case when {{ sql }} >= '!' and {{ sql }} < '~' then false else {{ is_all_space }} end
{%- endmacro %}

{# SQL: a text with each letter (and its marks) as L, digit as D and white space as S. Plain ASCII has a faster way. #}
{% macro _expanded_pattern(d, sql) %}
    {%- set classes = d.classes() %}
    {%- set with_letters = assay._replace_all(d, sql, '[{letter}][{mark}]*'.format(**classes), 'L') %}
    {%- set with_digits = assay._replace_all(d, with_letters, '[' ~ classes.digit ~ ']', 'D') %}
    {%- set with_spaces = assay._replace_all(d, with_digits, '[' ~ assay._space_class() ~ ']', 'S') -%}
    case when {{ assay._contains(d, sql, '[^ -~]') }} then {{ with_spaces }} else {{ d.ascii_pattern.format(sql) }} end
{%- endmacro %}

{# SQL: an expanded pattern with each run of L, D or S as one symbol. #}
{% macro _compressed_pattern(d, pattern) %}
    {% set with_letters = assay._replace_all(d, pattern, 'LL+', 'L') %}
    {% set with_digits = assay._replace_all(d, with_letters, 'DD+', 'D') %}
    {% do return(assay._replace_all(d, with_digits, 'SS+', 'S')) %}
{% endmacro %}

{# SQL: an expanded pattern as it is shown, where a run of eight or more is written as in `L12`. #}
{% macro _shortened_pattern(d, pattern) %}
    {%- set shortened_run -%}
        case
            when length(piece) >= 8 and substr(piece, 1, 1) in ('L', 'D', 'S')
            then substr(piece, 1, 1) || cast(length(piece) as {{ d.text }})
            else piece
        end
    {%- endset %}
    {%- set shortened = d.map_matches.format(pattern, "'L+|D+|S+|[^LDS]+'", 'hit', shortened_run) -%}
    case when {{ assay._contains(d, pattern, 'L{8}|D{8}|S{8}') }} then {{ shortened }} else {{ pattern }} end
{%- endmacro %}

{# Data: SQL that counts the `spaces`, `special_chars` and `tokens` (runs of L and D) in an expanded pattern. #}
{% macro _format_counts(d, pattern) %}
    {% set without_tokens %}replace(replace({{ pattern }}, 'L', ''), 'D', ''){% endset %}
    {% set one_symbol_per_token = assay._replace_all(d, pattern, '[LD]+', 'L') %}
    {% do return({
        'spaces': "(length({0}) - length(replace({0}, 'S', '')))".format(pattern),
        'special_chars': "length(replace({}, 'S', ''))".format(without_tokens),
        'tokens': '(length({}) - length({}))'.format(one_symbol_per_token, without_tokens),
    }) %}
{% endmacro %}
