name: assay
version: "0.3.0"
config-version: 2
require-dbt-version: [">=1.10.8", "<3.0.0"]

models:
  assay:
    +schema: assay
    +tags: [assay]
    +pre-hook: "{{ assay._refuse_clone_onto_itself() }}"
    marts:
      +materialized: assay_view
      +post-hook: "{{ assay._restore_view() }}"
