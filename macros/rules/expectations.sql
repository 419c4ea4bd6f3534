{# Data: each key of `expect`, with the term of the rule language that it means: [context, operator] or [check]. #}
{% macro _expectations() %}
    {%- do return(fromjson('{
        "numeric_range": ["NUMERIC_VALUE", "IN_RANGE"],
        "date_time_range": ["DATE_TIME_VALUE", "IN_RANGE"],
        "length": ["LENGTH", "IN_RANGE"],
        "frequency": ["FREQUENCY", "IN_RANGE"],
        "spaces_count": ["SPACE_COUNT", "IN_RANGE"],
        "special_characters_count": ["SPEC_CHAR_COUNT", "IN_RANGE"],
        "tokens_count": ["TOKEN_COUNT", "IN_RANGE"],
        "words_count": ["WORD_COUNT", "IN_RANGE"],
        "references": ["VALUE", "IN"],
        "accepted_values": ["VALUE", "IN"],
        "rejected_values": ["VALUE", "NOT_IN"],
        "accepted_compressed_patterns": ["COMPRESSED_PATTERN", "IN"],
        "rejected_compressed_patterns": ["COMPRESSED_PATTERN", "NOT_IN"],
        "accepted_expanded_patterns": ["EXPANDED_PATTERN", "IN"],
        "rejected_expanded_patterns": ["EXPANDED_PATTERN", "NOT_IN"],
        "regex": ["REGEX"],
        "not_empty": ["NOT_EMPTY"],
        "is_date": ["IS_DATE"],
        "is_date_time": ["IS_DATE_TIME"],
        "is_alpha": ["IS_ALPHA"],
        "is_digit": ["IS_DIGIT"],
        "is_number": ["IS_NUMBER"],
        "is_email": ["IS_EMAIL"],
        "is_url": ["IS_URL"],
        "is_trimmed": ["IS_TRIMMED_STRING"],
        "contains_pii": ["CONTAINS_PII"],
        "contains_credit_card": ["CONTAINS_PII_CREDIT_CARD"],
        "contains_ip_address": ["CONTAINS_PII_IP_ADDRESS"],
        "contains_ssn": ["CONTAINS_PII_SSN"],
        "contains_phone_number": ["CONTAINS_PII_PHONE_NUMBER"],
        "contains_zip_code": ["CONTAINS_PII_ZIPCODE"]
    }')) %}
{% endmacro %}

{# Data: a rule definition for each key of a column's `expect`. Its `severity` and `description` apply to them all. #}
{% macro _expectation_rules(dataset_name, column, expect) %}
    {%- set terms = assay._expectations() %}
    {%- set place = dataset_name ~ ': column "' ~ column ~ '"' %}
    {%- set description = expect.get('description') %}
    {%- set shared = {
        'severity': assay._checked(place ~ ': severity', expect.get('severity') or 'error', ['error', 'warn']),
        'description': assay._checked(place ~ ': description', description, 'text') if description else none,
    } %}

    {%- set definitions = [] %}
    {%- for key, argument in expect.items() if key not in shared %}
        {%- if key in terms %}
            {%- set name = column ~ '.' ~ key %}
            {%- do definitions.append(dict(
                shared,
                name=name,
                place=dataset_name ~ ': rule "' ~ name ~ '"',
                column=column,
                key=key,
                term=terms[key],
                argument=argument
            )) %}
        {%- else %} {%- do assay._fail_unknown(place, 'expectation', key, terms) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(definitions) %}
{% endmacro %}

{# SQL: whether a row passes a column expectation. None if the expectation is faulty. #}
{% macro _expectation_sql(scope, rule, subject) %}
    {%- if rule.term | length == 1 %}
        {#- A regex takes its pattern. Any other check takes true, or false to negate it. #}
        {%- set check = rule.term[0] %}
        {%- set argument = assay._checked(rule.place, rule.argument, 'text' if check == 'REGEX' else 'flag') %}
        {%- if argument is none %} {%- do return(none) %} {%- endif %}
        {%- set operand = {'check': check, 'pattern': argument} %}
        {%- do return(assay._term_sql(scope, rule, subject, 'VALUE', none, operand, argument is false)) %}
    {%- endif %}

    {%- set context, operator = rule.term %}
    {%- set argument = {'from': rule.argument} if rule.key == 'references' else rule.argument %}
    {%- set operand = assay._yaml_operand(rule.place, argument) %}
    {%- do return(assay._term_sql(scope, rule, subject, context, operator, operand, false) if operand else none) %}
{% endmacro %}
