{#
  A scan's keyword arguments are settings of its datasets, so their splits, diffs and tests must see them too.

  While dbt parses, this puts the arguments in the scan model's `meta.assay_scan`, where other nodes find them.
  `scanned` is the name of the source for `scan_source`, or the number of datasets for `scan`. Each argument is stored
  as YAML, which keeps a date a date, and gives empty text for a value that is undefined during parsing.
#}
{% macro _publish_arguments(arguments, scanned) %}
    {%- set as_yaml = {} %}
    {%- for key, value in arguments.items() if key != 'uses' and not execute %}
        {%- do as_yaml.update({key: toyaml([value], '', false)}) %}
    {%- endfor %}
    {%- if as_yaml %} {%- do config(meta={'assay_scan': {'scanned': scanned, 'arguments': as_yaml}}) %} {%- endif %}
{% endmacro %}

{#
  Data: for each of these node ids, the scan models that give it arguments, as [{name, arguments, is_certain}].
  `is_certain` is false if the node is a parent of the scan, but Assay cannot tell whether it is scanned or only in
  `uses`. This walks the whole graph, so call it once for many datasets.
#}
{% macro _scans_by_dataset(ids) %}
    {%- set found = {} %}
    {%- for scan in assay._nodes_matching('model[.]') | selectattr('config.meta.assay_scan') %}
        {%- set scans_a_source = scan['config']['meta']['assay_scan']['scanned'] is string %}
        {%- set reachable = graph.sources if scans_a_source else scan['depends_on']['nodes'] %}
        {%- set candidates = ids | select('in', reachable) | list %}
        {%- if candidates %} {%- do assay._add_scan(found, scan, candidates) %} {%- endif %}
    {%- endfor %}
    {%- do return(found) %}
{% endmacro %}

{# Adds a scan model to `found`, under each of the `candidates` that it scans or may scan. #}
{% macro _add_scan(found, scan, candidates) %}
    {%- set published = scan.config.meta.assay_scan %}
    {%- if published.scanned is string %}
        {%- set tables = graph.sources.values() | selectattr('source_name', 'eq', published.scanned) %}
        {%- set scanned = tables | map(attribute='unique_id') | list %}
    {%- else %} {%- set scanned = assay._scanned_ids(scan, published.scanned) %}
    {%- endif %}

    {%- set arguments = {} %}
    {%- for key, yaml in published.arguments.items() if yaml %}
        {%- do arguments.update({key: fromyaml(yaml)[0]}) %}
    {%- endfor %}
    {%- set entry = {'name': scan.name, 'arguments': arguments, 'is_certain': scanned is not none} %}
    {%- for id in candidates if scanned is none or id in scanned %}
        {%- do found.setdefault(id, []).append(entry) %}
    {%- endfor %}
{% endmacro %}

{#
  Data: the ids of the `count` parents that a scan model scans, or none if Assay cannot tell which they are.
  While dbt parses, a `ref` does not say where it leads. So if the model has more parents than datasets, only its text
  can tell them apart: the datasets are those named before `uses=`, or else those not named after it.
#}
{% macro _scanned_ids(scan, count) %}
    {%- set parents = [] %}
    {%- for id in scan.depends_on.nodes if not id.startswith('model.assay.') %}
        {%- do parents.append(id) %}
    {%- endfor %}
    {%- if parents | length <= count %} {%- do return(parents) %} {%- endif %}

    {%- set call = modules.re.split('assay[.]scan\\s*[(]', scan.raw_code)[-1] %}
    {%- set halves = modules.re.split('\\buses\\s*=', call) %}
    {%- set before_uses, not_in_uses = [], [] %}
    {%- for id in parents %}
        {%- set node = assay._graph_node(id) %}
        {%- set names = [node.get('source_name'), node.name] | select | map('replace', '.', '[.]') %}
        {%- set mention = '(ref|source)\\s*[(][^()]*[\'"]' ~ names | join('[\'"]\\s*,\\s*[\'"]') ~ '[\'"]' %}
        {%- if modules.re.search(mention, halves[0]) %} {%- do before_uses.append(id) %} {%- endif %}
        {%- if not modules.re.search(mention, halves[1:] | join) %} {%- do not_in_uses.append(id) %} {%- endif %}
    {%- endfor %}

    {%- for ids in [before_uses, not_in_uses] if ids | length == count %} {%- do return(ids) %} {%- endfor %}
    {%- do return(none) %}
{% endmacro %}

{#
  Data: the arguments of all of a dataset's scans, merged for a node that is not a scan. Their `sensitive` columns and
  `rules` add up. Any other key on which they disagree is left out. Such a disagreement is a fault if the key is one of
  `_row_settings`, unless the dataset's `own` settings have that key too.
#}
{% macro _merged_arguments(name, scans, own) %}
    {%- set place = name ~ ': arguments of the scan' %}
    {%- set merged, first_scan, disputed = {}, {}, [] %}
    {%- for scan in scans | selectattr('is_certain') | sort(attribute='name') %}
        {%- for key, value in assay._checked_keys(place, scan.arguments, assay._dataset_schema()).items() %}
            {%- if key not in merged %}
                {%- do merged.update({key: value}) %} {%- do first_scan.update({key: scan.name}) %}
            {%- elif key in ['sensitive', 'rules'] %}
                {%- do merged.update({key: merged[key] + value | reject('in', merged[key]) | list}) %}
            {%- elif value != merged[key] %}
                {%- do disputed.append(key) %}
                {%- if key in assay._row_settings() and key not in own %}
                    {%- do assay._fail(
                        name,
                        first_scan[key] ~ ' and ' ~ scan.name ~ ' give it different values of "' ~ key ~ '", and '
                        ~ model.name ~ ' needs one. Give both the same, or make a view for each scan.'
                    ) %}
                {%- endif %}
            {%- endif %}
        {%- endfor %}
    {%- endfor %}
    {#- `lightweight` and `delta` say only how one scan reads its rows, and could clash with another scan's filter. #}
    {%- do return(dict(merged.items() | rejectattr(0, 'in', disputed + ['lightweight', 'delta']) | list)) %}
{% endmacro %}

{# Reports a scan that may or may not be this dataset's, if its arguments would change how rows are chosen or judged. #}
{% macro _refuse_uncertain_scan(name, scan) %}
    {%- for key in ['rules'] + assay._row_settings() if scan.arguments.get(key) %}
        {%- do return(assay._fail(
            name,
            model.name ~ ' cannot tell whether the "' ~ key ~ '" of ' ~ scan.name ~ ' applies to it. '
            ~ "Write each ref('...') or source('...', '...') directly inside assay.scan(...). "
            ~ 'If you pass a variable, Assay cannot tell which table you meant.'
        )) %}
    {%- endfor %}
{% endmacro %}

{# Data: the settings that choose a dataset's rows, or change what a rule sees of them. #}
{% macro _row_settings() %}
    {%- do return(['filter', 'where', 'expressions', 'empty_values', 'timezone']) %}
{% endmacro %}
