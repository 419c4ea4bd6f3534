{#
  Data: a regex for each kind of PII, in the syntax that all the warehouses share. That has no look-around, so the
  characters `before` and `after` a match are part of it. They keep a piece of a UUID, an order number or a price from
  matching.
#}
{% macro _pii_patterns() %}
    {% set before = '(^|[^0-9A-Za-z.+-]|[^0-9][.])' %}
    {% set after = '($|[^0-9A-Za-z.-]|[.-]($|[^0-9A-Za-z]))' %}

    {% set card = '([0-9]{13,19}|[0-9]{4}([ -][0-9]{4}){3}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5})' %}
    {# A match takes in the rest of the word, so that a longer code fails the test for a card's length. #}
    {% set rest_of_word = '[0-9A-Za-z]*([.-][0-9][0-9A-Za-z]*)*' %}

    {% set ipv4 = 'OCTET([.]OCTET){3}'.replace('OCTET', '(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])') %}
    {% set ipv6 = (
        '(^|[^0-9A-Za-z:])((HEX:){7}HEX|(HEX:){1,6}(:HEX){1,6}|(HEX:){2,7}:|:(:HEX){1,7})($|[^0-9A-Za-z:])'
    ).replace('HEX', '[0-9A-Fa-f]{1,4}') %}

    {% set international_or_american_phone =
        '([+][1-9]([ ()-]{0,2}[0-9]){7,14}'
        '|([+]?1[ .-])?([(][2-9][0-9]{2}[)] ?|[2-9][0-9]{2}[ .-])[0-9]{3}[ .-][0-9]{4})' %}
    {% set national_phone = '(^|[^0-9] )0[1-9][0-9]{1,3} [0-9]{3,4} ?[0-9]{3,4}($|[,;]|[ .]($|[^0-9]))' %}

    {# The area, the group and the serial number, each without the values that are never issued. #}
    {% set ssn =
        '(00[1-9]|0[1-9][0-9]|[1-578][0-9]{2}|6[0-57-9][0-9]|66[0-57-9])[ -]'
        '(0[1-9]|[1-9][0-9])[ -]'
        '([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])' %}

    {% set zip_alone = '^ *[0-9]{5}(-[0-9]{4})? *$' %}
    {% set zip_after_state_or_word =
        '((^|[^A-Za-z])(A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ALN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]'
        '|T[NX]|UT|V[AT]|W[AIVY]|, ID),?|[Zz][Ii][Pp]( [Cc]ode)?:?) [0-9]{5}(-[0-9]{4})?' %}

    {% do return({
        'email': '[^ @]@([^ @.,;:/]+[.])+[A-Za-z]{2}',
        'credit_card': before ~ card ~ rest_of_word,
        'ip_address': before ~ ipv4 ~ after ~ '|' ~ ipv6,
        'phone': before ~ international_or_american_phone ~ after ~ '|' ~ national_phone,
        'ssn': before ~ ssn ~ after,
        'iban': '(^|[^0-9A-Za-z])(' ~ assay._iban_layouts() ~ ')($|[^0-9A-Za-z])',
        'zip_code': zip_alone ~ '|' ~ zip_after_state_or_word ~ after,
    }) %}
{% endmacro %}

{# Data: a regex for an IBAN: a country, two check digits, and as many more characters as that country's IBANs have. #}
{% macro _iban_layouts() %}
    {% set countries_by_length %}
        {15: "NO", 16: BE, 18: DK|FI|FO|GL|NL, 19: MK|SI, 20: AT|BA|EE|KZ|LT|LU|XK, 21: CH|HR|LI|LV,
        22: BG|BH|CR|DE|GB|GE|IE|ME|RS|VA, 23: AE|GI|IL|IQ|TL, 24: AD|CZ|ES|MD|PK|RO|SA|SE|SK|TN|VG, 25: LY|PT|ST,
        26: IS|TR, 27: FR|GR|IT|MC|MR|SM, 28: AL|AZ|BY|CY|DO|GT|HU|LB|PL|SV, 29: BR|EG|PS|QA|UA, 30: JO|KW|MU,
        31: MT|SC, 32: LC, 33: RU}
    {% endset %}
    {% set layouts = [] %}
    {% for length, countries in fromyaml(countries_by_length).items() %}
        {% do layouts.append('(' ~ countries ~ ')[0-9]{2}( ?[0-9A-Z]){' ~ (length - 4) ~ '}') %}
    {% endfor %}
    {% do return(layouts | join('|')) %}
{% endmacro %}

{# SQL: whether a text contains one kind of PII. `patterns` are those of `_pii_patterns`. #}
{% macro _contains_pii(d, sql, kind, patterns) %}
    {%- set pattern = patterns[kind].replace('$', d.regex_end) %}
    {%- set has_match = assay._contains(d, sql, pattern) %}
    {%- if kind != 'credit_card' %} {%- do return(has_match) %} {%- endif %}

    {%- set digits = assay._replace_all(d, 'hit', '^[^0-9]+|[ -]', '') %}
    {%- set padded -%}
        case when {{ assay._has_card_issuer(d, digits) }} then lpad({{ digits }}, 19, '0') end
    {%- endset -%}
    case when {{ has_match }} then {{ assay._any_passes_luhn(d, sql, pattern, padded) }} else false end
{%- endmacro %}

{# SQL: whether a double is a card number. `exact_text` has its digits where a double would round them. #}
{% macro _is_card_number(d, number, exact_text) %}
    {# The cast must be safe by itself, since an engine may run the subquery of the Luhn test on every row. #}
    {% set rounded_text %}cast(cast({{ number }} as {{ d.integer }}) as {{ d.text }}){% endset %}
    {% set digits %}case when abs({{ number }}) < 9e15 then {{ rounded_text }} else {{ exact_text }} end{% endset %}
    {% set sql -%}
                case
                    when not ({{ number }} between 4e12 and 7e18 and {{ number }} = floor({{ number }})) then false
                    when {{ assay._has_card_issuer(d, digits) }}
                    then {{ assay._any_passes_luhn(d, digits, '[0-9]+', "lpad(hit, 19, '0')") }}
                    else false
                end
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}

{# SQL: whether a text of digits has the prefix and the length of some issuer's cards. #}
{% macro _has_card_issuer(d, digits) %}
    {% set issuers =
        '4[0-9]{12}([0-9]{3}){0,2}|(5[1-5]|2[2-7]|35)[0-9]{14}|3[47][0-9]{13}|3[0689][0-9]{12}'
        '|6(011|[25][0-9]{2}|4[4-9][0-9])[0-9]{12,15}' %}
    {% do return(assay._is_all(d, digits, issuers)) %}
{% endmacro %}

{#
  SQL: whether any match of `pattern` in a text passes the Luhn test. `padded` is SQL that makes 19 digits of the match
  `hit`, so that the digits to double are always in the even places. `translate` gives the digit sum of each double, and
  48 is the character code of 0.
#}
{% macro _any_passes_luhn(d, sql, pattern, padded) %}
    {% set digit_sum -%}
        (ascii(substr(piece, 1, 1))
        {%- for place in range(2, 20, 2) %}
            + ascii(translate(substr(piece, {{ place }}, 1), '123456789', '246813579'))
            + ascii(substr(piece, {{ place + 1 }}, 1))
        {%- endfor %} - 19 * 48)
    {%- endset %}
    {% set mark_if_valid %}case when {{ d.modulo.format(digit_sum, 10) }} = 0 then 'x' else '' end{% endset %}
    {% do return(d.map_matches.format(sql, assay._text(d, pattern), padded, mark_if_valid) ~ " <> ''") %}
{% endmacro %}

{#
  SQL: the names of those `kinds` of PII that a text contains, as in 'email phone '. It is NULL or empty if there are
  none. One more kind can be asked for: `long_number`, a text of as many digits as a card has.
#}
{% macro _pii_kinds(d, sql, kinds) %}
    {% set patterns = dict(assay._pii_patterns(), long_number='^[0-9]{13,19}$') %}

    {# All PII matches this one cheap regex, which spares most texts the others. #}
    {% set hints = '@|::|(^| )[0-9]{5}|[0-9][.][0-9]+[.]|:[0-9A-Fa-f]+:[0-9A-Fa-f]+:|[0-9]([ ().-]{0,2}[0-9]){7}' %}
    {% set has_hint = assay._contains(d, sql, hints) %}
    {% if 'has_digit_or_sign' in d %}
        {% set has_hint %}case when {{ d.has_digit_or_sign.format(sql) }} then {{ has_hint }} end{% endset %}
    {% endif %}

    {% set found -%}
            case when {{ has_hint }} then
                {%- for kind in kinds %}
                {{ '|| ' if not loop.first -}}
                case when {{ assay._contains_pii(d, sql, kind, patterns) }} then '{{ kind }} ' else '' end
                {%- endfor %}
            end
    {%- endset %}
    {% do return(found) %}
{% endmacro %}

{# SQL: whether a text holds PII of any kind but the `harmless` ones. #}
{% macro _holds_pii(d, sql, harmless=['zip_code']) -%}
    coalesce({{ assay._pii_kinds(d, sql, assay._pii_patterns() | reject('in', harmless)) }}, '') <> ''
{%- endmacro %}

{# SQL: whether a text may not be stored: it is too long for a category, or holds PII and its column is not cleared. #}
{% macro _is_private(d, sql, is_cleared) -%}
    (length({{ sql }}) > 1000 or not {{ is_cleared }} and {{ assay._holds_pii(d, sql) }})
{%- endmacro %}

{# Data: whether a text from the settings matches the pattern of any PII but a zip code. #}
{% macro _may_spell_pii(text) %}
    {% for kind, pattern in assay._pii_patterns().items() if kind != 'zip_code' and modules.re.search(pattern, text) %}
        {% do return(true) %}
    {% endfor %}
    {% do return(false) %}
{% endmacro %}
