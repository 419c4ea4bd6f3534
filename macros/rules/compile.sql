{#
  Data: the rule `definitions`, compiled for an opened dataset. Each rule is its definition with these keys added:
    passes        SQL over the table's own columns: whether a row passes. It is never NULL.
    joins         the joins that `passes` needs, by alias
    reads         the names of the columns that the rule reads, as the keys of a dict
    lost          a column that the rule reads and that has vanished. No row passes such a rule.
    subject       what the rule validates: {sql}, with `column` if that is a bare column
    fingerprint   a hash that changes when the rule does
  With `by_period`, FREQUENCY counts within each `assay_period`. A faulty rule stops dbt. Under `assay validate` it is
  logged and left out, which is why the macros of this folder return none after a fault.
#}
{% macro _compile_rules(d, dataset, definitions, now, by_period=false) %}
    {%- if not definitions and not assay._is_validating() %} {%- do return([]) %} {%- endif %}
    {%- set scope = assay._rule_scope(d, dataset, now, by_period) %}
    {%- set rules = assay._rules_with_subjects(scope, definitions) %}

    {#- All subjects come first, so that the warehouse can be asked for the types of many expressions at once. #}
    {%- set computed = rules | rejectattr('lost') | rejectattr('subject.column') | list %}
    {%- set expressions = assay._typed_expressions(d, dataset, computed) if computed %}

    {%- for rule in rules %}
        {%- if rule.lost %} {%- set passes = 'false' %}
        {%- else %}
            {%- set column = rule.subject.get('column') or expressions[rule.subject.sql] %}
            {%- set subject = dict(column, sql=assay._without_placeholders(d, dataset, column), is_plain=true) %}
            {%- set to_sql = assay._parse_condition if 'rule' in rule else assay._expectation_sql %}
            {%- set passes = to_sql(scope, rule, subject) %}
        {%- endif %}

        {#- History stores the fingerprint, so the text that is hashed here must stay the same in every release. #}
        {%- if 'tokens' in rule %}
            {%- set written = [rule.texts | join(' '), rule.map | dictsort | map('join', '=') | join] %}
        {%- else %} {%- set written = [rule.argument | string] %}
        {%- endif %}
        {%- do rule.update(passes=passes, fingerprint=local_md5((written + rule.variable_values) | join('\n'))[:12]) %}
    {%- endfor %}

    {%- set compiled = rules | selectattr('passes') | list %}
    {%- if assay._is_validating() %} {%- do assay._probe_dataset(d, dataset, compiled) %} {%- endif %}
    {%- do return(compiled) %}
{% endmacro %}

{#
  Data: the `scope`, which is what all the rules of a dataset share while they are compiled. Its less obvious keys are:
    columns            the dataset's columns by name
    lower_names        the name of each column, vanished ones too, by its lower-case spelling
    lookups            a cache of the columns of other datasets that rules look values up in
    contexts, checks   the keywords that can start a term
#}
{% macro _rule_scope(d, dataset, now, by_period) %}
    {%- set columns, lower_names = {}, {} %}
    {%- for name in dataset.columns.vanished %} {%- do lower_names.update({name | lower: name}) %} {%- endfor %}
    {%- for column in dataset.columns.all %}
        {%- do columns.update({column.name: column}) %} {%- do lower_names.update({column.name | lower: column.name}) %}
    {%- endfor %}

    {%- do return({
        'd': d,
        'dataset': dataset,
        'now': now,
        'zone': dataset.settings.timezone,
        'by_period': by_period,
        'columns': columns,
        'lower_names': lower_names,
        'lookups': {},
        'variables': assay._checked('var assay_variables', var('assay_variables', none) or {}, 'mapping') or {},
        'contexts': [
            'VALUE', 'NUMERIC_VALUE', 'DATE_TIME_VALUE', 'LENGTH', 'FREQUENCY', 'SPACE_COUNT', 'SPEC_CHAR_COUNT',
            'TOKEN_COUNT', 'WORD_COUNT', 'COMPRESSED_PATTERN', 'EXPANDED_PATTERN',
        ],
        'checks': [
            'NOT_EMPTY', 'IS_TRUE', 'IS_FALSE', 'IS_ALPHA', 'IS_DIGIT', 'IS_NUMBER', 'IS_DATE', 'IS_DATE_TIME',
            'IS_EMAIL', 'IS_URL', 'IS_TRIMMED_STRING', 'REGEX',
        ] + assay._pii_checks() | list,
    }) %}
{% endmacro %}

{#
  Data: a rule with its `subject` for each sound definition. The rule also carries the compiler's state:
    variable_values   the value of each variable that it uses, as text, for the fingerprint
    value_count       how many values those variables list in all
    term_start        the index of the first token of the term being compiled, for messages
  `_parse_subject` adds the parser's state to a rule that is written in the rule language.
#}
{% macro _rules_with_subjects(scope, definitions) %}
    {%- set rules = [] %}
    {%- set known_bad = assay._known_bad_places() %}
    {%- for definition in definitions if definition and definition.place not in known_bad %}
        {%- set rule = dict(
            definition, reads={}, joins={}, lost=none, variable_values=[], value_count=0, term_start=0
        ) %}
        {%- if 'rule' in rule %} {%- set subject = assay._parse_subject(scope, rule) %}
        {%- else %}
            {%- set column = assay._use_column(scope, rule, rule.column, rule.place) %}
            {%- set subject = {'column': column} if column else none %}
        {%- endif %}
        {%- if subject or rule.lost %} {%- do rules.append(dict(rule, subject=subject)) %} {%- endif %}
    {%- endfor %}
    {%- do return(rules) %}
{% endmacro %}

{# Data: the subjects of these rules by their SQL, each in the shape of a column. The warehouse gives their types. #}
{% macro _typed_expressions(d, dataset, rules) %}
    {%- set expressions, probes = {}, [] %}
    {%- for rule in rules %}
        {%- do expressions.update({rule.subject.sql: none}) %} {%- do probes.append([rule.place, rule.subject.sql]) %}
    {%- endfor %}
    {%- do assay._probe(dataset.relation.render() ~ ' as stored_rows', probes) %}

    {%- for batch in expressions | list | batch(150) %}
        {%- set described = d.describe(d, dataset.relation, batch) | list %}
        {%- for sql in batch %}
            {#- The expressions are the last of the described columns. #}
            {%- set data_type = described[-loop.revindex][1] %}
            {%- do expressions.update({sql: assay._column(d, 'the expression', data_type, none, sql)}) %}
        {%- endfor %}
    {%- endfor %}
    {%- do return(expressions) %}
{% endmacro %}
