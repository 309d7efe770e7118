site_name: bayesreg
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Tutorial: index.md
  - Modelling:
      - formulas.md
      - priors.md
      - engines.md
      - comparing.md
      - checks.md
      - least-squares.md
      - robust.md
      - averaging.md
  - In and out:
      - files.md
      - command-line.md
      - plots.md
      - saving.md
  - Background:
      - maths.md
      - testing.md
      - performance.md
      - limits.md
  - Look-up:
      - api.md
      - other-tools.md
      - glossary.md
