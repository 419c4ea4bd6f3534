{# Data: the checks that look for PII, and the kinds that each looks for. #}
{% macro _pii_checks() %}
    {%- do return(fromjson('{
        "CONTAINS_PII": ["email", "credit_card", "ip_address", "phone", "ssn", "iban", "zip_code"],
        "CONTAINS_PII_CREDIT_CARD": ["credit_card"],
        "CONTAINS_PII_IP_ADDRESS": ["ip_address"],
        "CONTAINS_PII_PHONE_NUMBER": ["phone"],
        "CONTAINS_PII_SSN": ["ssn"],
        "CONTAINS_PII_ZIPCODE": ["zip_code"]
    }')) %}
{% endmacro %}

{# Data: the checks that are a regex for the whole of a value's text. #}
{% macro _format_checks(d) %}
    {%- set classes, iso, space = d.classes(), assay._iso_patterns(), assay._space_class() %}
    {%- set label = '[^' ~ space ~ '!-,./:-@\\[-`{-~]+' %}
    {%- set word = '[^' ~ space ~ '"(),.:;<>@\\[\\\\\\]]+' %}
    {%- do return({
        'IS_ALPHA': '[' ~ classes.letter ~ '][' ~ classes.letter ~ classes.mark ~ ']*',
        'IS_DIGIT': '[' ~ classes.digit ~ ']',
        'IS_NUMBER': assay._number_pattern(),
        'IS_DATE': iso.date,
        'IS_DATE_TIME': iso.date ~ iso.time ~ iso.zone ~ '?',
        'IS_EMAIL': word ~ '([.]' ~ word ~ ')*@(' ~ label ~ '[.])+[^' ~ space ~ '!-@\\[-`{-~]' ~ label,
        'IS_URL': '([Hh][Tt][Tt][Pp]|[Ff][Tt][Pp])[Ss]?://([^' ~ space ~ '/@]+@)?(' ~ label ~ '([._]' ~ label ~ ')*|\\[[0-9A-Fa-f:]+\\])'
            ~ '(:[0-9]{1,5})?([/?#][^' ~ space ~ ']*)?',
    }) %}
{% endmacro %}

{# SQL: whether a value passes a check; none if its regex is refused. #}
{% macro _check(scope, rule, value, operand) %}
    {%- set d, check = scope.d, operand.check %}
    {%- if check == 'NOT_EMPTY' %}
        {%- do return('not ' ~ assay._is_blank(d, value.sql) if value.type_class == 'text' else assay._is_present(d, value)) %}
    {%- elif check in ['IS_TRUE', 'IS_FALSE'] and value.type == 'boolean' %}
        {%- do return(value.sql if check == 'IS_TRUE' else 'not ' ~ value.sql) %}
    {%- endif %}

    {%- set text = assay._text_of(d, value) %}
    {%- if check != 'REGEX' %} {%- do return(assay._text_check(d, text, check)) %} {%- endif %}
    {%- set pattern = assay._portable_regex(d, rule, operand.pattern) %}
    {%- do return(assay._contains(d, text, pattern) if pattern else none) %}
{% endmacro %}

{# SQL: whether a value's canonical text passes a check that takes no argument. #}
{% macro _text_check(d, text, check) %}
    {%- if check in ['IS_TRUE', 'IS_FALSE'] %}
        {%- do return('lower(' ~ text ~ ') in ' ~ ("('true', '1')" if check == 'IS_TRUE' else "('false', '0')")) %}
    {%- elif check == 'IS_TRIMMED_STRING' %}
        {%- set space = '[' ~ assay._space_class() ~ ']' %}
        {%- do return('not ' ~ assay._contains(d, text, '^' ~ space ~ '|' ~ space ~ d.regex_end)) %}
    {%- elif check.startswith('CONTAINS_PII') %}
        {%- do return('coalesce(' ~ assay._pii_kinds(d, text, assay._pii_checks()[check]) ~ ", '') <> ''") %}
    {%- endif %}
    {%- do return(assay._is_all(d, text, assay._format_checks(d)[check])) %}
{% endmacro %}
