site_name: clustrd-py
theme:
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 2}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 2
            show_root_heading: true
            show_root_members_full_path: true
            members_order: [__all__, alphabetical]
            group_by_category: false
            show_labels: false
            show_signature_annotations: true
            show_source: false
            extensions: [docs/api/listing.py]
            inherited_members: true
            show_bases: false
            separate_signature: true
            filters: ["!^_"]
            docstring_options: {warnings: false}
extra_css: [tables.css]
nav:
  - index.md
  - Guides: [migrating.md, auditing.md, segmenting.md, choosing.md, calibration.md, classification.md]
  - Clustering: [clustering.md, factor-analyses.md, trees.md, latent-classes.md, fuzzy.md, describing.md, evaluation.md]
  - PLS: [pls.md, spectra.md, uncertainty.md, large-data.md, accuracy.md, pls-notations.md]
  - Using it: [migration.md, plots.md, scikit-learn.md, data.md, r-files.md, saving.md, speed.md]
  - Checking against R: [harness.md, scripts.md, other-functions.md, saved-results.md, differences.md, formats.md]
  - Auditing: [audit.md, older-clustrd.md, older-pls.md, caret.md, audit-tables.md]
  - API:
      - api/clustrd_py.md
      - api/tandem.md
      - api/latent.md
      - api/evaluation.md
      - api/pls.md
      - api/estimators.md
      - api/datasets.md
      - api/parity.md
  - The project: [architecture.md, extending.md]
