{#
  Data: a user's regex, translated into the syntax that all the warehouses read alike. None if Assay refuses it.
  Shorthand classes are spelled out, `.` excludes only a line feed, and `$` is the very end of the text. A rule only
  asks whether there is a match, so lazy quantifiers become greedy and all groups become plain.

  The regex is cut into pieces, and each piece is translated into {text, repeats} or {refusal}. Engines limit the
  product of nested counts, which is 12 in `(a{3}){4}`. `repeats` is that product for a piece, or 0 if no quantifier may
  follow it. The stack `groups` has the largest product in the whole regex, and then in each open group.
#}
{% macro _portable_regex(d, rule, pattern) %}
    {%- if pattern | length > 20000 %} {%- do return(assay._fail_too_long(rule, pattern)) %} {%- endif %}
    {%- set ignores_case = pattern.startswith('(?i)') %}

    {%- set escape = '\\\\(?:[pP]\\{[^}]*\\}|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[\\s\\S])' %}
    {#- A class matches even without its closing bracket, so that the search never backtracks. #}
    {%- set class = '\\[\\^?\\]?(?:\\[:\\w+:\\]|' ~ escape ~ '|[^\\]\\\\])*(\\]?)' %}
    {%- set special_group = '[(][?](?:P?<[A-Za-z_]\\w*>|<?[^<])' %}
    {%- set quantifier = '(?:[*+?]|\\{[0-9]+(?:,[0-9]*)?\\}|\\{,[0-9]+\\})[?+]?' %}
    {%- set any_piece = [class, escape, special_group, quantifier, '[\\s\\S]'] | join('|') %}
    {%- set pieces = modules.re.findall('(' ~ any_piece ~ ')', pattern[4:] if ignores_case else pattern) %}

    {%- set parts = [{'text': '', 'repeats': 0, 'refusal': 'an empty pattern' if not pieces}] %}
    {%- set groups = [1] %}
    {%- for piece, class_closer in pieces if not parts[-1].refusal %}
        {%- if piece[0] in '*+?' or piece[0] == '{' and piece[1:] %}
            {%- set part = assay._regex_quantifier(piece, parts[-1].repeats, groups) %}
        {%- elif piece[0] in '()' %} {%- set part = assay._regex_group(piece, groups) %}
        {%- elif piece in ['|', '^', '\\A'] %} {%- set part = {'text': '|' if piece == '|' else '^', 'repeats': 0} %}
        {%- elif piece in ['$', '\\z', '\\Z'] %} {%- set part = {'text': d.regex_end, 'repeats': 0} %}
        {%- elif piece == '.' %} {%- set part = {'text': '[^\n]', 'repeats': 1} %}
        {%- elif piece[0] == '[' and not class_closer %} {%- set part = {'refusal': 'a "[" that is never closed'} %}
        {%- elif piece.isalnum() and not ignores_case %} {%- set part = {'text': piece, 'repeats': 1} %}
        {%- else %} {%- set part = assay._regex_class(d, piece, escape, ignores_case) %}
        {%- endif %}
        {%- do parts.append(part) %}
        {%- if groups | length > 33 %} {%- do return(assay._fail_too_deep(rule)) %} {%- endif %}
    {%- endfor %}

    {%- set refusal = parts[-1].refusal or ('a "(" that is never closed' if groups | length > 1) %}
    {%- if refusal %}
        {%- do return(assay._fail_rule(rule, 'the regex has ' ~ refusal ~ ', which not every warehouse can run.')) %}
    {%- endif %}
    {%- do return(parts | join(attribute='text')) %}
{% endmacro %}

{# Data: the translation of a quantifier such as `*` or `{2,5}`. `repeats` is that of the piece before it. #}
{% macro _regex_quantifier(piece, repeats, groups) %}
    {%- set counts = modules.re.findall('[0-9]+', piece) | map('int') | list %}
    {%- set highest = (counts + [1]) | max %}
    {%- do groups.append([groups.pop(), repeats * highest] | max) %}

    {%- if not repeats %} {%- do return({'refusal': 'a repeat "' ~ piece ~ '" with nothing to repeat'}) %}
    {%- elif piece[1:] and piece[-1] == '+' %} {%- do return({'refusal': 'the possessive repeat "' ~ piece ~ '"'}) %}
    {%- elif counts != counts | sort or highest > 255 or groups[-1] > 1000 %}
        {%- do return({
            'refusal': 'a repeat "' ~ piece ~ '" whose counts are out of order or over 255 (1,000 when nested)',
        }) %}
    {%- endif %}
    {%- set bounds = ('0,' if piece[1] == ',') ~ counts | join(',') ~ (',' if ',}' in piece) %}
    {%- do return({'text': '{' ~ bounds ~ '}' if counts else piece[0], 'repeats': 0}) %}
{% endmacro %}

{# Data: the translation of a piece that opens or closes a group. This pushes onto `groups` or pops from it. #}
{% macro _regex_group(piece, groups) %}
    {%- if piece == ')' %}
        {%- if groups | length == 1 %} {%- do return({'refusal': 'a ")" that closes nothing'}) %} {%- endif %}
        {%- set repeats = groups.pop() %}
        {%- do groups.append([groups.pop(), repeats] | max) %}
        {%- do return({'text': ')', 'repeats': repeats}) %}
    {%- elif piece == '(?>' %} {%- do return({'refusal': 'the atomic group "(?>"'}) %}
    {%- elif piece in ['(', '(?:'] or piece[-1] == '>' %}
        {%- do groups.append(1) %} {%- do return({'text': '(', 'repeats': 0}) %}
    {%- endif %}
    {%- do return({'refusal': ('look-around "' if piece[-1] in '=!' else 'the flag or group "') ~ piece ~ '"'}) %}
{% endmacro %}

{#
  Data: the translation of a piece that matches one character: a class, an escape or a literal. It is always a class.
#}
{% macro _regex_class(d, piece, escape, ignores_case) %}
    {%- set is_negated = piece[:2] == '[^' or modules.re.match('\\\\[DWSP]', piece) %}
    {%- if piece[0] == '[' %} {%- set contents = piece[2 if is_negated else 1:-1] %}
    {%- else %} {%- set contents = piece[:2] | lower ~ piece[2:] if is_negated else piece %}
    {%- endif %}

    {#- Each of `ranges` is [character] or [low, high]. A hyphen makes a range only after a single character. #}
    {%- set members, ranges = [], [] %}
    {%- set state = namespace(after_character=false, after_hyphen=false) %}
    {%- for atom in modules.re.findall('\\[:\\w+:\\]|' ~ escape ~ '|[\\s\\S]', contents) %}
        {%- set is_escape = atom[1:] or atom == '\\' %}
        {%- set meaning = assay._regex_escape(d, atom, state.after_hyphen) if is_escape else {'character': atom} %}
        {%- if meaning.refusal %} {%- do return(meaning) %}
        {%- elif meaning.members %} {%- do members.append(meaning.members) %} {%- set state.after_character = false %}
        {%- elif state.after_hyphen %}
            {%- set low, high = ranges.pop()[0], meaning.character %}
            {%- if high < low %} {%- do return({'refusal': 'the backward range "' ~ low ~ '-' ~ high ~ '"'}) %}
            {%- endif %}
            {%- do ranges.append([low, high]) %}
            {%- set state.after_hyphen = false %}
            {%- set state.after_character = false %}
        {%- elif atom == '-' and state.after_character and not loop.last %} {%- set state.after_hyphen = true %}
        {%- else %} {%- do ranges.append([meaning.character]) %} {%- set state.after_character = true %}
        {%- endif %}
    {%- endfor %}

    {%- for ends in ranges %}
        {%- for end in ends | unique(case_sensitive=true) %}
            {%- do members.append(('-' if not loop.first) ~ ('\\' if end in '\\[]^-&') ~ end) %}
        {%- endfor %}
    {%- endfor %}
    {%- set text = members | join ~ (assay._other_case_letters(ranges) if ignores_case) %}
    {#- POSIX gives `[.`, `[:` and `[=` meanings of their own. #}
    {%- do return({'text': ('[^' if is_negated else '[') ~ ('\\' if text[0] in '.:=') ~ text ~ ']', 'repeats': 1}) %}
{% endmacro %}

{#
  Data: what an escape stands for: one {character}, the {members} of a class, or a {refusal}. No class can end a range.
#}
{% macro _regex_escape(d, atom, ends_range) %}
    {%- set property = {'\\p{L}': 'letter', '\\p{M}': 'mark', '\\p{Nd}': 'digit'}.get(atom) %}
    {%- set members = d.classes()[property] if property else {
        '\\d': '0-9',
        '\\w': '0-9A-Za-z_',
        '\\s': '\t-\r ',
        '\\D': '\x01-/:-\U0010ffff',
        '\\W': '\x01-/:-@\\[-\\^`{-\U0010ffff',
        '\\S': '\x01-\x08\x0e-\x1f!-\U0010ffff',
    }.get(atom) %}
    {%- set control = {'\\t': '\t', '\\n': '\n', '\\r': '\r', '\\f': '\f', '\\v': '\v'}.get(atom) %}

    {%- if members and not ends_range %} {%- do return({'members': members}) %}
    {%- elif control %} {%- do return({'character': control}) %}
    {%- elif modules.re.match('\\\\(x(?!00)..|u(?![Dd][89A-Fa-f]|0000)....)$', atom) %}
        {#- This is a code point other than NUL or a surrogate. Jinja has no `chr`, so JSON decodes it. #}
        {%- do return({'character': fromjson('"\\u' ~ ('00' ~ atom[2:])[-4:] ~ '"')}) %}
    {%- elif modules.re.match('\\\\[^0-9A-Za-z]$', atom) %} {%- do return({'character': atom[1]}) %}
    {%- endif %}

    {%- set noun = 'the POSIX class' if atom[0] == '['
        else 'the word boundary' if atom in ['\\b', '\\B']
        else 'the back-reference' if modules.re.match('\\\\[1-9k]', atom)
        else 'the escape' %}
    {%- do return({'refusal': noun ~ ' "' ~ atom ~ '"'}) %}
{% endmacro %}

{#
  Data: the letters of these ranges in their other case, as one text. In a range of several characters, only ASCII
  counts.
#}
{% macro _other_case_letters(ranges) %}
    {%- set ascii_letters = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ' %}
    {%- set others = [] %}
    {%- for ends in ranges %}
        {%- set low, high = ends[0], ends[-1] %}
        {%- for letter in ([low] if low == high else ascii_letters) if low <= letter and letter <= high %}
            {%- for other in [letter | lower, letter | upper] if other != letter and other | length == 1 %}
                {%- do others.append(other) %}
            {%- endfor %}
        {%- endfor %}
    {%- endfor %}
    {%- do return(others | join) %}
{% endmacro %}
