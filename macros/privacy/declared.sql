{#
  Data: the columns that the project's files call private for one node: the reason for each, by its name in lower case.
  `scan_arguments` are those of each scan model that takes the node. Nothing is validated here: the node may be an
  upstream one, and a fault in its settings must not stop this scan.
#}
{% macro _declared_private(node, scan_arguments) %}
    {% set levels = [var('assay_defaults', none)] + scan_arguments %}
    {% for meta in assay._folder_metas(node) + [node.get('source_meta')] + assay._metas(node) if meta is mapping %}
        {% do levels.append(meta.get('assay')) %}
    {% endfor %}

    {% set reasons = {} %}
    {% for level in levels if level is mapping and level.get('sensitive') %}
        {% for name in (level.sensitive if assay._is_list(level.sensitive) else [level.sensitive]) %}
            {% do reasons.update({assay._column_key(name): 'the setting "sensitive" lists it'}) %}
        {% endfor %}
    {% endfor %}
    {% for column in assay._annotated_columns(node) %}
        {% set reason = assay._privacy_marker(column) %}
        {% if reason %} {% do reasons.update({assay._column_key(column.name): reason}) %} {% endif %}
    {% endfor %}
    {% do return(reasons) %}
{% endmacro %}

{# Data: the lower-case names of a node's columns that have `sensitive: false`. #}
{% macro _cleared_columns(node) %}
    {% set names = [] %}
    {% for column in assay._annotated_columns(node) %}
        {% set own = assay._meta(column) %}
        {% if own is mapping and own.get('sensitive') is false %}
            {% do names.append(assay._column_key(column.name)) %}
        {% endif %}
    {% endfor %}
    {% do return(names) %}
{% endmacro %}

{# Data: those of a node's documented columns that have more than a description. #}
{% macro _annotated_columns(node) %}
    {% set found = [] %}
    {% for column in (node.get('columns') or {}).values() %}
        {% set config = column.get('config') or {} %}
        {% if column.meta or column.tags or config.meta or config.tags or column.policy_tags or column.column_mask %}
            {% do found.append(column) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}

{# Data: the reason why a column's YAML entry makes it private, or none. Common tags and `meta` keys count too. #}
{% macro _privacy_marker(column) %}
    {% set marker = '((contains|has|is)[-_ ]?)?(pii|phi|pci|sensitive|personal[-_ ]data|masking_policy)([-_:. ].*)?$' %}
    {% set own = assay._meta(column) %}
    {% if own is mapping and own.get('sensitive') %} {% do return('it has the setting "sensitive"') %} {% endif %}
    {% for meta in assay._metas(column) %}
        {% for key, value in meta.items() if modules.re.match(marker, key | lower) %}
            {% if value and value | lower not in ['false', 'no', 'none'] %}
                {% do return('its meta has "' ~ key ~ '"') %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% for tags in [column.get('tags'), (column.get('config') or {}).get('tags')] if tags %}
        {% for tag in ([tags] if tags is string else tags) if modules.re.match(marker, tag | lower) %}
            {% do return('it has the tag "' ~ tag ~ '"') %}
        {% endfor %}
    {% endfor %}
    {% for key in ['policy_tags', 'column_mask'] if column.get(key) %}
        {% do return('it has "' ~ key ~ '"') %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}

{#
  Data: the `+meta` of each folder above a node, in the dbt_project.yml of the project and of the node's package. A
  node's own `meta.assay` replaces its folders' in the graph, so they are read from the project's config.
#}
{% macro _folder_metas(node) %}
    {% set root = adapter.config %}
    {% set projects = [root, root.dependencies.get(node.package_name)] if root else [] %}
    {% set metas = [] %}
    {% for project in projects if project %}
        {% set folders = [project[node.resource_type ~ 's'] or {}] %}
        {% for name in node.fqn %}
            {% do folders.append(folders[-1][name] if folders[-1].get(name) is mapping else {}) %}
        {% endfor %}
        {% for folder in folders if folder %}
            {% do metas.append(folder.get('+meta') or folder.get('meta')) %}
        {% endfor %}
    {% endfor %}
    {% do return(metas | select('mapping') | list) %}
{% endmacro %}

{# Data: a column's name without its quotes, in lower case. #}
{% macro _column_key(name) %} {% do return((name | lower).strip('"`')) %} {% endmacro %}
