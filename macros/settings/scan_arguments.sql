{#
  Puts a scan's keyword arguments in its model's `meta.assay_scan`, where other nodes find them. `scanned` is the name of its
  source, or how many datasets it was given. As YAML a date survives, and a value that parsing leaves undefined drops out.
#}
{% macro _publish_arguments(arguments, scanned) %}
    {%- set written = {} %}
    {%- for key, value in arguments.items() if key != 'uses' and not execute %}
        {%- do written.update({key: toyaml([value], '', false)}) %}
    {%- endfor %}
    {%- if written %} {%- do config(meta={'assay_scan': {'scanned': scanned, 'arguments': written}}) %} {%- endif %}
{% endmacro %}

{#
  Data: node id to the scan models that give that dataset arguments: [{name, arguments, is_certain}]. One walk over the
  graph, so fetch it once for many datasets.
#}
{% macro _scans_by_dataset(ids) %}
    {%- set found = {} %}
    {%- for scan in assay._scans_with_arguments() %}
        {%- set is_source = scan['config']['meta']['assay_scan']['scanned'] is string %}
        {%- set reached = ids | select('in', graph.sources if is_source else scan['depends_on']['nodes']) | list %}
        {%- if reached %} {%- do assay._add_scan(found, scan, reached) %} {%- endif %}
    {%- endfor %}
    {%- do return(found) %}
{% endmacro %}

{# Data: the scan models that have published arguments. #}
{% macro _scans_with_arguments() %}
    {%- do return(assay._nodes_matching('model[.]') | selectattr('config.meta.assay_scan') | list) %}
{% endmacro %}

{# Adds a scan model to `found`, under each of the `reached` ids that it may scan. #}
{% macro _add_scan(found, scan, reached) %}
    {%- set published = scan.config.meta.assay_scan %}
    {%- set scanned = graph.sources.values() | selectattr('source_name', 'eq', published.scanned) | map(attribute='unique_id') | list
        if published.scanned is string else assay._scanned_ids(scan, published.scanned) %}
    {%- set arguments = {} %}
    {%- for key, text in published.arguments.items() if text %}
        {%- do arguments.update({key: fromyaml(text)[0]}) %}
    {%- endfor %}
    {%- for id in reached if scanned is none or id in scanned %}
        {%- do found.setdefault(id, []).append({'name': scan.name, 'arguments': arguments, 'is_certain': scanned is not none}) %}
    {%- endfor %}
{% endmacro %}

{#
  Data: which `count` of a scan model's parents are its datasets; none if that cannot be told. While dbt parses, a `ref` does not
  say where it leads, so only the model's text tells a dataset from one in `uses`.
#}
{% macro _scanned_ids(scan, count) %}
    {%- set ids = [] %}
    {%- for id in scan.depends_on.nodes if id[:12] != 'model.assay.' %} {%- do ids.append(id) %} {%- endfor %}
    {%- if ids | length <= count %} {%- do return(ids) %} {%- endif %}
    {%- set call = modules.re.split('\\buses\\s*=', modules.re.split('assay[.]scan\\s*[(]', scan.raw_code)[-1]) %}
    {%- set given, unused = [], [] %}
    {%- for id in ids %}
        {%- set node = graph.nodes.get(id) or graph.sources[id] %}
        {%- set names = [node.get('source_name'), node.name] | select | map('replace', '.', '[.]') | join('[\'"]\\s*,\\s*[\'"]') %}
        {%- set mention = '(ref|source)\\s*[(][^()]*[\'"]' ~ names ~ '[\'"]' %}
        {%- do given.append(id) if modules.re.search(mention, call[0]) %}
        {%- do unused.append(id) if not modules.re.search(mention, call[1:] | join) %}
    {%- endfor %}
    {%- do return(given if given | length == count else unused if unused | length == count else none) %}
{% endmacro %}

{#
  Data: the arguments of a dataset's scans as one set. Their `sensitive` columns and `rules` add up. Any other key that they
  give different values is left out, or is an error if it chooses or judges rows and the dataset's `own` keys do not settle it.
#}
{% macro _agreed_arguments(name, scans, own) %}
    {%- set agreed, givers, disputed = {}, {}, [] %}
    {%- for scan in scans | selectattr('is_certain') | sort(attribute='name') %}
        {%- for key, value in assay._checked_keys(name ~ ': arguments of the scan', scan.arguments, assay._dataset_settings()).items() %}
            {%- if key not in agreed %} {%- do agreed.update({key: value}) %} {%- do givers.update({key: scan.name}) %}
            {%- elif key in ['sensitive', 'rules'] %}
                {%- do agreed.update({key: agreed[key] + value | reject('in', agreed[key]) | list}) %}
            {%- elif value != agreed[key] %}
                {%- do disputed.append(key) %}
                {%- if key in assay._row_settings() and key not in own %}
                    {%- do assay._fail(
                        name, givers[key] ~ ' and ' ~ scan.name ~ ' give it different values of "' ~ key ~ '", and ' ~ model.name
                        ~ ' needs one. Give both the same, or make a view for each scan.'
                    ) %}
                {%- endif %}
            {%- endif %}
        {%- endfor %}
    {%- endfor %}
    {#- How one scan reads its rows is nothing to others, and could clash with a second scan's filter. #}
    {%- do return(dict(agreed.items() | rejectattr(0, 'in', disputed + ['lightweight', 'delta']) | list)) %}
{% endmacro %}

{# Stops dbt where a scan may or may not be this dataset's, and that would change how its rows are chosen or judged. #}
{% macro _check_uncertain_scan(name, scan) %}
    {%- for key in ['rules'] + assay._row_settings() if scan.arguments.get(key) %}
        {%- do return(assay._fail(
            name, model.name ~ ' cannot tell whether the "' ~ key ~ '" of ' ~ scan.name ~ ' applies to it. Write out the ref() or source() '
            ~ 'of each dataset inside assay.scan(...), not in a variable.'
        )) %}
    {%- endfor %}
{% endmacro %}

{# Data: the settings that choose rows, or change what a rule sees of them. #}
{% macro _row_settings() %} {%- do return('filter where expressions empty_values timezone'.split()) %} {% endmacro %}
