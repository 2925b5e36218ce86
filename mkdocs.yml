site_name: midimood
theme: readthedocs
nav:
  - Getting started: index.md
  - Commands: commands.md
  - Python: python.md
  - music21: music21.md
  - Training and tuning: training.md
  - Other inputs: media.md
  - Method: method.md
  - Results: results.md
  - Speed: speed.md
  - Model cards: models.md
  - Limits: limits.md
  - API reference: api.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_source: false
            show_root_heading: true
            heading_level: 3
