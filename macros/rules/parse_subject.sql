{#
  The parser of the first half of a rule: `[WITH <sql> AS <alias>, ...] VALIDATE <sql> EXPECT`. It keeps its state on
  the rule:
    tokens       see `_tokenize`
    texts        the text of each token
    words        the same in upper case, to compare with keywords
    position     the index of the next token to read
    aliases      what each name from `map` or WITH stands for, by its lower-case spelling
    sql_length   how long the SQL of all the names in the rule has become

  Data: the subject, which is what the rule validates: {sql}, with `column` if it is a bare column. None after a fault.
#}
{% macro _parse_subject(scope, rule) %}
    {%- if rule.rule | length > 20000 %} {%- do return(assay._fail_too_long(rule, rule.rule)) %} {%- endif %}
    {%- set tokens = assay._tokenize(rule.rule) %}
    {%- set texts = tokens | map('last') | list %}
    {%- set words = texts | map('upper') | list %}
    {%- do rule.update(tokens=tokens, texts=texts, words=words, position=1, aliases={}, sql_length=0) %}

    {%- for alias, column_name in rule.map.items() %}
        {%- set column = assay._use_column(scope, rule, column_name, rule.place ~ ', map') %}
        {%- if not column %} {%- do return(none) %} {%- endif %}
        {%- do rule.aliases.update({alias | lower: {'sql': column.sql, 'column': column}}) %}
    {%- endfor %}

    {%- if words[0] not in ['WITH', 'VALIDATE'] %} {%- do return(assay._fail_unexpected(rule, 0, 'VALIDATE or WITH')) %}
    {%- elif words[0] == 'WITH' and not assay._parse_with_clause(scope, rule) %} {%- do return(none) %}
    {%- endif %}
    {%- do return(assay._parse_sql(scope, rule, 'EXPECT')) %}
{% endmacro %}

{# Reads each `<sql> AS <alias>` of WITH into `rule.aliases`, up to VALIDATE. Data: whether they are all sound. #}
{% macro _parse_with_clause(scope, rule) %}
    {#- Jinja has no `while`. There cannot be more aliases than tokens. #}
    {%- for _ in rule.texts %}
        {%- set expression = assay._parse_sql(scope, rule, 'AS') %}
        {%- if not expression %} {%- do return(none) %} {%- endif %}

        {%- set index = rule.position %}
        {%- set alias, separator = rule.texts[index], rule.words[index + 1] %}
        {%- if not modules.re.match('[^\\W0-9]\\w*$', alias) or alias | upper == 'VALIDATE' %}
            {%- do return(assay._fail_unexpected(rule, index, 'a name after AS')) %}
        {%- elif separator not in [',', 'VALIDATE'] %}
            {%- do return(assay._fail_unexpected(rule, index + 1, 'a comma or VALIDATE')) %}
        {%- endif %}

        {%- do rule.aliases.update({alias | lower: expression}) %}
        {%- do rule.update(position=index + 2) %}
        {%- if separator == 'VALIDATE' %} {%- do return(true) %} {%- endif %}
    {%- endfor %}
{% endmacro %}

{#
  Data: the user's SQL from `rule.position` up to the keyword `stop`, in the same form as `_parse_subject` returns.
  Strings, backticks, lists after IN, nested fields, aliases and variables are rewritten for the warehouse. All other
  tokens pass through unchanged.
#}
{% macro _parse_sql(scope, rule, stop) %}
    {%- set words, start = rule.words, rule.position %}
    {%- set parts = [] %}
    {#- This stack has the closing bracket that the user must type for each open one, and the one that the SQL gets. #}
    {%- set brackets = [] %}
    {%- set state = namespace(next_index=start, bare_column=none) %}

    {%- for index in range(start, words | length) if index >= state.next_index %}
        {%- set gap, token = rule.tokens[index] %}
        {%- set previous, word, following = words[index - 1], words[index], words[index + 1] %}
        {%- set space = ' ' if gap and parts else '' %}
        {%- set is_alone = not parts and following == stop %}
        {%- set is_name = token[:1].isalpha() or token[:1] in ['`', '_'] %}
        {%- set is_misplaced = token[:2] in ['', '/*']
            or token in ';#"\'`\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb'
            or word in ['EXPECT', 'VALIDATE'] and previous != '.'
            or token in ')]' and (not brackets or brackets[-1].typed != token)
            or token == ',' and not brackets %}

        {%- if rule.sql_length > 200000 %}
            {%- do return(assay._fail_rule(
                rule, 'with its names filled in, this SQL is over 200,000 characters.', start
            )) %}

        {%- elif word == stop and parts and not brackets and previous != '.' %}
            {%- do rule.update(position=index + 1) %}
            {%- do return(parts | length == 1 and state.bare_column or {'sql': '(' ~ parts | join ~ ')'}) %}

        {%- elif is_misplaced %}
            {%- set expected = '"' ~ brackets[-1].typed ~ '"' if brackets else stop if parts else 'SQL' %}
            {%- do return(assay._fail_unexpected(rule, index, expected)) %}

        {%- elif token in '([' %}
            {%- if brackets | length == 32 %} {%- do return(assay._fail_too_deep(rule, index)) %}
            {%- endif %}
            {%- set opener, closer = ['(', ')'] if token == '(' or previous == 'IN' else ['[', ']'] %}
            {%- do brackets.append({'typed': ')' if token == '(' else ']', 'sql': closer}) %}
            {%- do parts.append(space ~ opener) %}

        {%- elif token in ')]' %} {%- do parts.append(space ~ brackets.pop().sql) %}

        {%- elif token[0] in '"\'' %}
            {%- set literal = assay._string_literal(scope, rule, index, is_alone and stop == 'EXPECT') %}
            {%- if not literal %} {%- do return(none) %}
            {%- endif %}
            {%- do parts.append(space ~ literal) %}

        {%- elif is_name and previous not in ['.', ':', 'AS'] and following != '(' %}
            {#- This word is not a field, a type or a function, so it may name a column, an alias or a variable. #}
            {%- set resolved = assay._resolve_name(scope, rule, index, is_alone) %}
            {%- if not resolved %} {%- do return(none) %}
            {%- endif %}
            {%- set state.next_index = index + resolved.get('token_count', 1) %}
            {%- set state.bare_column = resolved if resolved.get('column') else none %}
            {%- do parts.append(space ~ resolved.sql) %}
            {%- do rule.update(sql_length=rule.sql_length + resolved.sql | length) %}

        {%- else %} {%- do parts.append(space ~ token) %}
        {%- endif %}
    {%- endfor %}
{% endmacro %}

{# SQL: the quoted text at token `index` as a literal. It is a fault if the user may have meant a column. #}
{% macro _string_literal(scope, rule, index, is_whole_subject) %}
    {%- set token = rule.texts[index] %}
    {%- set text = assay._unquoted(token) %}
    {%- set could_be_column = token[0] == '"'
        and (text in scope.columns or scope.d.folds_upper and token in scope.columns.values() | map(attribute='sql')) %}

    {%- if could_be_column %}
        {%- set fix = 'Write `' ~ token[1:-1] ~ "` for the column, or '" ~ token[1:-1] ~ "' for the text." %}
        {%- do return(assay._fail_rule(rule, token ~ ' could be a column or text. ' ~ fix, index)) %}
    {%- elif is_whole_subject %}
        {%- do return(assay._fail_rule(
            rule, token ~ ' is text, the same in every row. Write a column bare, or in backticks.', index
        )) %}
    {%- endif %}
    {%- do return(assay._text(scope.d, text)) %}
{% endmacro %}
