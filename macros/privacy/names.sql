{#
  Data: the columns whose names leave no doubt that they hold personal data or secrets: the reason for each, by its
  name in lower case. The words that show it must end the name, so `contact_email` counts and `email_status` does not.
#}
{% macro _private_by_name(dataset_name, columns) %}
    {% set people = 'customer|client|user|person|patient|employee|member|contact|guest|student|passenger|subscriber'
        ~ '|applicant|candidate|recipient|cardholder|holder|driver|owner|manager|staff|people' %}
    {% set kinds = {
        "a person's name": '(first|last|middle|full|given|family|maiden|legal|sur|fore|nick|' ~ people ~ ')_?name',
        'a way to reach a person': 'e_?mail(_?addr(ess)?)?|(tele|cell|mobile)?phone|(mobile|cell|fax)_?(number|no|num)'
            ~ '|msisdn|(street|home|billing|shipping|mailing|postal|ip)_?addr(ess)?|address_?line',
        'an identity number': 'ssn|social_security|national_(id|insurance)|tax(payer)?_?id|passport'
            ~ '|driv(er_?s?|ing)_licen[cs]e|medical_record',
        'a card or account number': 'iban|(credit|debit)_?card|(card|cc|account|routing)_?(number|no|num)|cvv|cvc'
            ~ '|bank_account',
        'a date of birth': 'dob|birth_?(date|day)|date_?of_?birth',
        "a person's pay": '(salary|wage|(annual|monthly|household)_income)(_(amount|cents|usd|eur|gbp|annual))*',
        'a diagnosis': 'diagnosis(_code)?',
        'a secret': 'password|passwd|secret(_key)?|(api|private)_?key|(access|auth|refresh|api)_?token',
    } %}
    {# In a table named after people, such as `customers`, a plain `name` or `address` is a person's. #}
    {% if modules.re.search('(^|_)(' ~ people ~ ')s?(_v[0-9]+)?$', assay._snake_case(dataset_name)) %}
        {% do kinds.update({"a person's name or address": '^(display_)?name|^address'}) %}
    {% endif %}

    {# The words may be followed by a suffix, as in `phone_number` or `email_2`. #}
    {% set at_end = '(^|_)({0})(_?(number|no|num|hash|raw|[0-9]+))*$' %}
    {% set any_kind = modules.re.compile(at_end.format(kinds.values() | join('|'))) %}

    {% set reasons = {} %}
    {% for column in columns if column.type_class != 'boolean' %}
        {% set words = assay._snake_case(column.name) %}
        {% if any_kind.search(words) and not words.startswith(('is_', 'has_')) %}
            {% for kind, pattern in kinds.items() if modules.re.search(at_end.format(pattern), words) %}
                {% do reasons.setdefault(column.name | lower, 'its name says that it holds ' ~ kind) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% do return(reasons) %}
{% endmacro %}

{# Data: a name such as `dateOfBirth` or `E-Mail` as `date_of_birth` or `e_mail`. #}
{% macro _snake_case(name) %}
    {% set spaced = modules.re.sub('([a-z])([A-Z])', '\\1_\\2', name) %}
    {% do return(modules.re.sub('[^a-z0-9]+', '_', spaced | lower).strip('_')) %}
{% endmacro %}
