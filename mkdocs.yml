site_name: stormenv
strict: true
use_directory_urls: false # so that site/index.html opens with no server
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: /source/
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}

theme:
  name: material
  font: false
  palette: {primary: blue grey, accent: amber}
  features: [navigation.sections, navigation.footer, content.code.copy]
extra_css: [site.css]
markdown_extensions:
  - tables
  - toc: {permalink: true, toc_depth: 3}
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            heading_level: 3
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            show_attribute_values: false

nav:
  - Start: [Home: index.md, first_experiment.md, play.md]
  - Use the environments: [environments.md, games/royale.md, games/chasers.md, games/riders.md, secrets.md, integrations.md, new_game.md]
  - Train an agent: [training.md, extending.md, value_learning.md, scaling.md]
  - Judge an agent: [evaluation.md, rating.md, reviewing.md, baselines.md, agents.md, language_models.md, datasets.md]
  - Publish a result: [comparing.md, benchmark.md]
  - Reference: [reference.md, commands.md, formats.md, performance.md, glossary.md, contributing.md, "*"] # any page that is not named here
