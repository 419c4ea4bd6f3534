{#
  Data: a regex for each kind of PII, in the syntax that all the warehouses share. None has look-around, so the
  characters beside a match are part of it: they keep a piece of a UUID, an order number or a price from matching.
#}
{% macro _pii_patterns() %}
    {%- set before = '(^|[^0-9A-Za-z.+-]|[^0-9][.])' %}
    {%- set after = '($|[^0-9A-Za-z.-]|[.-]($|[^0-9A-Za-z]))' %}
    {%- set octet = '(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])' %}
    {%- set hex = '[0-9A-Fa-f]{1,4}' %}
    {%- set states = 'A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ALN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]|, ID' %}
    {%- do return({
        'email': '[^ @]@([^ @.,;:/]+[.])+[A-Za-z]{2}',
        'credit_card': before ~ '([0-9]{13,19}|[0-9]{4}([ -][0-9]{4}){3}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5})[0-9A-Za-z]*([.-][0-9][0-9A-Za-z]*)*',
        'ip_address': before ~ octet ~ '([.]' ~ octet ~ '){3}' ~ after
            ~ '|(^|[^0-9A-Za-z:])((' ~ hex ~ ':){7}' ~ hex ~ '|(' ~ hex ~ ':){1,6}(:' ~ hex ~ '){1,6}|(' ~ hex ~ ':){2,7}:|:(:' ~ hex ~ '){1,7})($|[^0-9A-Za-z:])',
        'phone': before ~ '([+][1-9]([ ()-]{0,2}[0-9]){7,14}|([+]?1[ .-])?([(][2-9][0-9]{2}[)] ?|[2-9][0-9]{2}[ .-])[0-9]{3}[ .-][0-9]{4})' ~ after
            ~ '|(^|[^0-9] )0[1-9][0-9]{1,3} [0-9]{3,4} ?[0-9]{3,4}($|[,;]|[ .]($|[^0-9]))',
        'ssn': before ~ '(00[1-9]|0[1-9][0-9]|[1-578][0-9]{2}|6[0-57-9][0-9]|66[0-57-9])[ -](0[1-9]|[1-9][0-9])[ -]'
            ~ '([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])' ~ after,
        'iban': '(^|[^0-9A-Za-z])(' ~ assay._iban_layouts() ~ ')($|[^0-9A-Za-z])',
        'zip_code': '^ *[0-9]{5}(-[0-9]{4})? *$|((^|[^A-Za-z])(' ~ states ~ '),?|[Zz][Ii][Pp]( [Cc]ode)?:?) [0-9]{5}(-[0-9]{4})?' ~ after,
    }) %}
{% endmacro %}

{# Data: a regex of an IBAN: a country, two check digits, and as many characters as that country's have in all. #}
{% macro _iban_layouts() %}
    {%- set countries_by_length = fromyaml('{
        15: "NO", 16: BE, 18: DK|FI|FO|GL|NL, 19: MK|SI, 20: AT|BA|EE|KZ|LT|LU|XK, 21: CH|HR|LI|LV,
        22: BG|BH|CR|DE|GB|GE|IE|ME|RS|VA, 23: AE|GI|IL|IQ|TL, 24: AD|CZ|ES|MD|PK|RO|SA|SE|SK|TN|VG, 25: LY|PT|ST,
        26: IS|TR, 27: FR|GR|IT|MC|MR|SM, 28: AL|AZ|BY|CY|DO|GT|HU|LB|PL|SV, 29: BR|EG|PS|QA|UA, 30: JO|KW|MU,
        31: MT|SC, 32: LC, 33: RU
    }') %}
    {%- set layouts = [] %}
    {%- for length, countries in countries_by_length.items() %}
        {%- do layouts.append('(' ~ countries ~ ')[0-9]{2}( ?[0-9A-Z]){' ~ (length - 4) ~ '}') %}
    {%- endfor %}
    {%- do return(layouts | join('|')) %}
{% endmacro %}

{# SQL: whether a text contains one kind of PII. #}
{% macro _contains_pii(d, sql, kind, patterns) %}
    {%- set pattern = patterns[kind].replace('$', d.regex_end) %}
    {%- set found = assay._contains(d, sql, pattern) %}
    {%- if kind != 'credit_card' %} {%- do return(found) %} {%- endif %}

    {%- set digits = assay._replace_all(d, 'hit', '^[^0-9]+|[ -]', '') %}
    {%- set padded = 'case when ' ~ assay._has_card_issuer(d, digits) ~ ' then lpad(' ~ digits ~ ", 19, '0') end" %}
    {%- set has_card = assay._any_passes_luhn(d, sql, pattern, padded) %}
    {%- do return('case when ' ~ found ~ '\n                then ' ~ has_card ~ ' else false end') %}
{% endmacro %}

{# SQL: whether a double is a card number. `exact` is its text, where the double would round it. #}
{% macro _is_card_number(d, number, exact) %}
    {%- set digits %}case when {{ number }} < 9e15 then cast(cast({{ number }} as {{ d.integer }}) as {{ d.text }}) else {{ exact }} end{% endset %}
    {%- set sql -%}
                case
                    when not ({{ number }} between 4e12 and 7e18 and {{ number }} = floor({{ number }})) then false
                    when {{ assay._has_card_issuer(d, digits) }}
                    then {{ assay._any_passes_luhn(d, digits, '[0-9]+', "lpad(hit, 19, '0')") }}
                    else false
                end
    {%- endset %}
    {%- do return(sql) %}
{% endmacro %}

{# SQL: whether a text of digits has the prefix and the length of some issuer's cards. #}
{% macro _has_card_issuer(d, digits) %}
    {%- set issuers = '4[0-9]{12}([0-9]{3}){0,2}|(5[1-5]|2[2-7]|35)[0-9]{14}|3[47][0-9]{13}|3[0689][0-9]{12}'
        ~ '|6(011|[25][0-9]{2}|4[4-9][0-9])[0-9]{12,15}' %}
    {%- do return(assay._is_all(d, digits, issuers)) %}
{% endmacro %}

{#
  SQL: whether any match of `pattern` in a text has a valid Luhn digit. `padded` is SQL that makes 19 digits of the
  match `hit`, so that the doubled digits are always the even places.
#}
{% macro _any_passes_luhn(d, sql, pattern, padded) %}
    {%- set terms = [] %}
    {%- for place in range(1, 20) %}
        {%- set digit = 'substr(piece, ' ~ place ~ ', 1)' %}
        {%- do terms.append('ascii(' ~ ('translate(' ~ digit ~ ", '123456789', '246813579')" if place is even else digit) ~ ')') %}
    {%- endfor %}
    {%- set luhn = 'case when ' ~ d.modulo.format('(' ~ terms | batch(2) | map('join', ' + ') | join('\n                    + ') ~ ' - 19 * 48)', 10) ~ " = 0 then 'x' else '' end" %}
    {%- do return(d.map_matches.format(sql, assay._text(d, pattern), padded, luhn) ~ " <> ''") %}
{% endmacro %}

{#
  SQL: the `kinds` of PII in a text, run together; NULL or empty if there are none. One cheap regex spares most texts the rest.
  The further kind `long_number` is any text of as many digits as a card has.
#}
{% macro _pii_kinds(d, sql, kinds) %}
    {%- set parts, patterns = [], dict(assay._pii_patterns(), long_number='^[0-9]{13,19}$') %}
    {%- for kind in kinds %}
        {%- do parts.append('case when ' ~ assay._contains_pii(d, sql, kind, patterns) ~ " then '" ~ kind ~ " ' else '' end") %}
    {%- endfor %}
    {%- set hints = '@|::|(^| )[0-9]{5}|[0-9][.][0-9]+[.]|:[0-9A-Fa-f]+:[0-9A-Fa-f]+:|[0-9]([ ().-]{0,2}[0-9]){7}' %}
    {%- set is_hinted = assay._contains(d, sql, hints) %}
    {%- if 'has_digit_or_sign' in d %}
        {%- set is_hinted = 'case when ' ~ d.has_digit_or_sign.format(sql) ~ '\n                then ' ~ is_hinted ~ ' end' %}
    {%- endif %}
    {%- do return('case when ' ~ is_hinted ~ '\n                then ' ~ parts | join('\n                || ') ~ '\n            end') %}
{% endmacro %}

{# SQL: whether a text holds PII of any kind but the `harmless` ones. #}
{% macro _holds_pii(d, sql, harmless=['zip_code']) %}
    {%- do return('coalesce(' ~ assay._pii_kinds(d, sql, assay._pii_patterns() | reject('in', harmless)) ~ ", '') <> ''") %}
{% endmacro %}

{# SQL: whether a text may not be stored: it is too long to be a category, or holds PII and its column is not cleared. #}
{% macro _is_private(d, sql, is_cleared) %}
    {%- do return('(length(' ~ sql ~ ') > 1000 or not ' ~ is_cleared ~ ' and ' ~ assay._holds_pii(d, sql) ~ ')') %}
{% endmacro %}
