site_name: clustrd-py
theme:
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_members_full_path: true
            members_order: alphabetical
            show_source: false
            extensions: [docs/made_functions.py]
            inherited_members: true
            show_bases: false
            separate_signature: true
            filters: ["!^_"]
            docstring_options: {warnings: false}
nav:
  - index.md
  - Guides: [migrating.md, auditing.md, segmenting.md, choosing.md, calibration.md, classification.md]
  - Clustering: [clustering.md, factor-analyses.md, trees.md, latent-classes.md, fuzzy.md, describing.md, evaluation.md]
  - PLS: [pls.md, uncertainty.md, large-data.md, accuracy.md, pls-notations.md]
  - Using it: [migration.md, plots.md, scikit-learn.md, data.md, r-files.md, saving.md, speed.md]
  - Checking against R: [harness.md, scripts.md, other-functions.md, saved-results.md, differences.md, formats.md]
  - Auditing: [audit.md, older-clustrd.md, older-pls.md, caret.md, audit-tables.md]
  - Reference: [api.md, architecture.md, extending.md]
