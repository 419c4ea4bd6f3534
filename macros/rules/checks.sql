{# Data: each check that looks for PII, with the kinds of PII that it looks for. #}
{% macro _pii_checks() %}
    {%- do return({
        'CONTAINS_PII': ['email', 'credit_card', 'ip_address', 'phone', 'ssn', 'iban', 'zip_code'],
        'CONTAINS_PII_CREDIT_CARD': ['credit_card'],
        'CONTAINS_PII_IP_ADDRESS': ['ip_address'],
        'CONTAINS_PII_PHONE_NUMBER': ['phone'],
        'CONTAINS_PII_SSN': ['ssn'],
        'CONTAINS_PII_ZIPCODE': ['zip_code'],
    }) %}
{% endmacro %}

{# Data: each check of a format, with the regex that the whole text of a value must match. #}
{% macro _format_checks(d) %}
    {%- set classes = d.classes() %}
    {%- set iso = assay._iso_patterns() %}
    {%- set space = assay._space_class() %}

    {#- A label is one part of a host name. A word is one part of an email address before the @. #}
    {%- set label = '[^' ~ space ~ '!-,./:-@\\[-`{-~]+' %}
    {%- set word = '[^' ~ space ~ '"(),.:;<>@\\[\\\\\\]]+' %}
    {%- set email_domain = '(' ~ label ~ '[.])+[^' ~ space ~ '!-@\\[-`{-~]' ~ label %}
    {%- set scheme_and_user = '([Hh][Tt][Tt][Pp]|[Ff][Tt][Pp])[Ss]?://([^' ~ space ~ '/@]+@)?' %}
    {%- set host_and_port = '(' ~ label ~ '([._]' ~ label ~ ')*|\\[[0-9A-Fa-f:]+\\])(:[0-9]{1,5})?' %}

    {%- do return({
        'IS_ALPHA': '[' ~ classes.letter ~ '][' ~ classes.letter ~ classes.mark ~ ']*',
        'IS_DIGIT': '[' ~ classes.digit ~ ']',
        'IS_NUMBER': assay._number_pattern(),
        'IS_DATE': iso.date,
        'IS_DATE_TIME': iso.date ~ iso.time ~ iso.zone ~ '?',
        'IS_EMAIL': word ~ '([.]' ~ word ~ ')*@' ~ email_domain,
        'IS_URL': scheme_and_user ~ host_and_port ~ '([/?#][^' ~ space ~ ']*)?',
    }) %}
{% endmacro %}

{# Data: a regex for a number that a double can hold. The second alternative is for exponents from 100 to 299. #}
{% macro _number_pattern() %}
    {%- do return(
        '[+-]?(([0-9]{1,200}([.][0-9]{0,200})?|[.][0-9]{1,200})([eE][+-]?[0-9]{1,2})?'
        ~ '|[1-9]([.][0-9]{1,200})?[eE][+-]?[12][0-9]{2})'
    ) %}
{% endmacro %}

{# SQL: whether a value passes the check in `operand`. None if the check is a regex that Assay refuses. #}
{% macro _check_sql(d, rule, value, operand) %}
    {%- set check = operand.check %}
    {%- if check == 'NOT_EMPTY' and value.type_class == 'text' %}
        {%- do return('not ' ~ assay._is_blank(d, value.sql)) %}
    {%- elif check == 'NOT_EMPTY' %} {%- do return(assay._is_present(d, value)) %}
    {%- elif check in ['IS_TRUE', 'IS_FALSE'] and value.type == 'boolean' %}
        {%- do return(value.sql if check == 'IS_TRUE' else 'not ' ~ value.sql) %}
    {%- endif %}

    {#- Every other check looks at the value's canonical text. #}
    {%- set text = assay._subject_text(d, value) %}
    {%- if check == 'REGEX' %}
        {%- set pattern = assay._portable_regex(d, rule, operand.pattern) %}
        {%- do return(assay._contains(d, text, pattern) if pattern else none) %}
    {%- elif check == 'IS_TRUE' %} {%- do return('lower(' ~ text ~ ") in ('true', '1')") %}
    {%- elif check == 'IS_FALSE' %} {%- do return('lower(' ~ text ~ ") in ('false', '0')") %}
    {%- elif check == 'IS_TRIMMED_STRING' %}
        {%- set space = '[' ~ assay._space_class() ~ ']' %}
        {%- do return('not ' ~ assay._contains(d, text, '^' ~ space ~ '|' ~ space ~ d.regex_end)) %}
    {%- elif check.startswith('CONTAINS_PII') %}
        {%- do return('coalesce(' ~ assay._pii_kinds(d, text, assay._pii_checks()[check]) ~ ", '') <> ''") %}
    {%- endif %}
    {%- do return(assay._is_all(d, text, assay._format_checks(d)[check])) %}
{% endmacro %}
